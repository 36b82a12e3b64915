# Takes over a group that terraform-aws-modules/eks made, and its launch template, without touching a node.
# `paddock import --own-launch-templates` writes such a manifest. The controller's role needs
# deploy/iam/adopt-launch-templates.json.
apiVersion: eks.paddock.dev/v1alpha1
kind: NodeGroup
metadata:
  name: adopted-template
spec:
  adoptionPolicy: IfUnowned
  forProvider:
    clusterName: prod
    nodeGroupName: web
    nodeRoleArn: arn:aws:iam::111122223333:role/nodes
    subnetIds: [subnet-a, subnet-b, subnet-c]
    scalingConfig: {minSize: 1, maxSize: 6}
    launchTemplate:
      name: web-20260301
      # Just what the version in use holds, so nothing rolls. `paddock plan` names any difference.
      data:
        metadataOptions: {httpEndpoint: enabled, httpTokens: required, httpPutResponseHopLimit: 1}
        securityGroupIds: [sg-0123456789abcdef0]
        # The module does not attach the cluster's own security group, and Paddock would.
        includeClusterSecurityGroup: false
        tags: {Name: web}
