# Each cluster's Kustomization puts in its own region, cluster and role.
apiVersion: eks.paddock.dev/v1alpha1
kind: NodeGroup
metadata:
  name: general
spec:
  upgrade:
    version: FollowCluster
    release: Latest
    minVersionAge: 7d
    rolloutPlan: fleet
  forProvider:
    clusterName: set-by-each-cluster
    nodeGroupName: general
    subnetIdSelector: {matchTags: {kubernetes.io/role/internal-elb: "1"}}
    instanceTypes: [m6i.large]
    scalingConfig: {minSize: 1, maxSize: 3}
