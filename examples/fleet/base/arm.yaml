# Each cluster's Kustomization puts in its own region, cluster and role.
apiVersion: eks.paddock.dev/v1alpha1
kind: NodeGroup
metadata:
  name: arm
spec:
  upgrade:
    version: FollowCluster
    release: Latest
    minVersionAge: 7d
    rolloutPlan: fleet
  forProvider:
    clusterName: set-by-each-cluster
    nodeGroupName: arm
    subnetIdSelector: {matchTags: {kubernetes.io/role/internal-elb: "1"}}
    instanceTypes: [m7g.large]
    scalingConfig: {minSize: 1, maxSize: 3}
