image:
  # Build and push the image with the repository's Dockerfile, and name it here.
  repository: paddock
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:…; used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

crds:
  # Install and upgrade the CRDs. Only one release in a cluster can.
  enabled: true
  # Keep the CRDs, and so every NodeGroup, through an uninstall or a Flux or Argo CD prune.
  keep: true

deletionGuard:
  # Have the API server refuse to delete a NodeGroup whose nodes would go with it, until it is orphaned or annotated
  # paddock.dev/allow-deletion: "true". It covers watchNamespace, or else every namespace, whatever watchSelector says.
  # Needs Kubernetes 1.30 or later. It goes with the release, and does not stop the deletion of the CRD.
  enabled: false

aws:
  # The region of a group that names none, itself or in its ProviderConfig.
  region: ""
  # The controller's role under IRSA. Leave it empty under EKS Pod Identity.
  irsaRoleArn: ""

# The values from here to http set flags of `paddock run`. Its --help says more.

# The first part of the tag paddock.dev/owner. Empty means the UID of kube-system, which a rebuilt
# cluster does not keep. Set it before the first group exists, and never change it.
installationId: ""
# Refuse groups that name no ProviderConfig, and so would use the controller's own credentials.
requireProviderConfig: false
# Serve this namespace only, with no access to the objects of any other. It must exist.
watchNamespace: ""
# Serve only the NodeGroups that match this label selector: one shard of a fleet.
watchSelector: ""
# How often a settled group is compared with AWS.
pollInterval: 1m
# AWS requests a second, for each account and region. A burst may use one second's requests.
awsRateLimit: 10
# Groups of one EKS cluster that may roll at once. 0 holds every roll.
maxConcurrentRollouts: 3
# Groups that are worked on at once. Null means the controller's default, 32.
concurrency: null
# More kinds that refs and selectors can find. The chart grants read access to each.
referenceKinds: []
#  - target: subnet
#    group: network.example.org
#    kind: Subnet
#    plural: subnets
#    scope: Namespaced
#    valueFrom: [status.id]

log:
  # text or json
  format: json
  # error, warn, info or debug
  level: info

# Where /metrics, /healthz and /readyz are served. In an IPv6 cluster the address is "::".
http:
  address: 0.0.0.0
  port: 8080

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# One replica leads. The others watch the groups too, and so take over at once when they get its lease.
replicas: 2
# Made only where there is more than one replica.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# The request suits 1,000 groups, and the limit 10,000.
resources:
  requests:
    cpu: 20m
    memory: 48Mi
  limits:
    memory: 128Mi

# Keep the controller off the nodes that it manages, or spread it over two groups.
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# A constraint with no labelSelector gets the one of this release's pods.
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
priorityClassName: ""

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

fullnameOverride: ""
commonLabels: {}
podLabels: {}
podAnnotations: {}

serviceAccount:
  create: true
  # Empty means the release's full name.
  name: ""
  annotations: {}

rbac:
  create: true
  # Let holders of the built-in view, edit and admin roles read NodeGroups.
  aggregateToView: true
  # Let holders of the built-in edit and admin roles write NodeGroups, and so start EC2 instances.
  aggregateToEdit: false

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

networkPolicy:
  enabled: false
  # Who may reach the HTTP port. Empty means anyone.
  ingressFrom: []
  egress:
    # DNS
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # AWS, the Kubernetes API, and the clusters that are drained
    - ports: [{port: 443, protocol: TCP}, {port: 6443, protocol: TCP}]
    # The EKS Pod Identity agent
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80, protocol: TCP}]
