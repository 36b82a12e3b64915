# The kinds that refs and selectors can find. A file given to --reference-kinds has the same form.

# Crossplane: provider-upjet-aws, cluster-scoped
- target: cluster
  group: eks.aws.upbound.io
  kind: Cluster
  plural: clusters
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
  notReadyWhen: {fields: {status.atProvider.status: [CREATING, PENDING, DELETING, FAILED]}}
- target: role
  group: iam.aws.upbound.io
  kind: Role
  plural: roles
  scope: Cluster
  valueFrom: [status.atProvider.arn]
- target: subnet
  group: ec2.aws.upbound.io
  kind: Subnet
  plural: subnets
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
- target: securityGroup
  group: ec2.aws.upbound.io
  kind: SecurityGroup
  plural: securitygroups
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
- target: launchTemplate
  group: ec2.aws.upbound.io
  kind: LaunchTemplate
  plural: launchtemplates
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]

# Crossplane: provider-upjet-aws, namespaced
- target: cluster
  group: eks.aws.m.upbound.io
  kind: Cluster
  plural: clusters
  scope: Namespaced
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
  notReadyWhen: {fields: {status.atProvider.status: [CREATING, PENDING, DELETING, FAILED]}}
- target: role
  group: iam.aws.m.upbound.io
  kind: Role
  plural: roles
  scope: Namespaced
  valueFrom: [status.atProvider.arn]
- target: subnet
  group: ec2.aws.m.upbound.io
  kind: Subnet
  plural: subnets
  scope: Namespaced
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
- target: securityGroup
  group: ec2.aws.m.upbound.io
  kind: SecurityGroup
  plural: securitygroups
  scope: Namespaced
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
- target: launchTemplate
  group: ec2.aws.m.upbound.io
  kind: LaunchTemplate
  plural: launchtemplates
  scope: Namespaced
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]

# Crossplane: the classic provider-aws
- target: cluster
  group: eks.aws.crossplane.io
  kind: Cluster
  plural: clusters
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]"]
  notReadyWhen: {fields: {status.atProvider.status: [CREATING, PENDING, DELETING, FAILED]}}
- target: role
  group: iam.aws.crossplane.io
  kind: Role
  plural: roles
  scope: Cluster
  valueFrom: [status.atProvider.arn]
- target: subnet
  group: ec2.aws.crossplane.io
  kind: Subnet
  plural: subnets
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.subnetId]
- target: securityGroup
  group: ec2.aws.crossplane.io
  kind: SecurityGroup
  plural: securitygroups
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.securityGroupID]
- target: launchTemplate
  group: ec2.aws.crossplane.io
  kind: LaunchTemplate
  plural: launchtemplates
  scope: Cluster
  valueFrom: [status.atProvider.launchTemplate.launchTemplateID]

# Crossplane: provider-jet-aws
- target: cluster
  group: eks.aws.jet.crossplane.io
  kind: Cluster
  plural: clusters
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
  notReadyWhen: {fields: {status.atProvider.status: [CREATING, PENDING, DELETING, FAILED]}}
- target: role
  group: iam.aws.jet.crossplane.io
  kind: Role
  plural: roles
  scope: Cluster
  valueFrom: [status.atProvider.arn]
- target: subnet
  group: ec2.aws.jet.crossplane.io
  kind: Subnet
  plural: subnets
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
- target: securityGroup
  group: ec2.aws.jet.crossplane.io
  kind: SecurityGroup
  plural: securitygroups
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]
- target: launchTemplate
  group: ec2.aws.jet.crossplane.io
  kind: LaunchTemplate
  plural: launchtemplates
  scope: Cluster
  valueFrom: ["metadata.annotations[crossplane.io/external-name]", status.atProvider.id]

# AWS Controllers for Kubernetes
- target: cluster
  group: eks.services.k8s.aws
  kind: Cluster
  plural: clusters
  scope: Namespaced
  valueFrom: [spec.name]
  readyWhen: {conditions: [ACK.ResourceSynced]}
  notReadyWhen: {conditions: [ACK.Terminal], fields: {status.status: [CREATING, PENDING, DELETING, FAILED]}}
- target: role
  group: iam.services.k8s.aws
  kind: Role
  plural: roles
  scope: Namespaced
  valueFrom: [status.ackResourceMetadata.arn]
  readyWhen: {conditions: [ACK.ResourceSynced]}
  notReadyWhen: {conditions: [ACK.Terminal]}
- target: subnet
  group: ec2.services.k8s.aws
  kind: Subnet
  plural: subnets
  scope: Namespaced
  valueFrom: [status.subnetID]
  readyWhen: {conditions: [ACK.ResourceSynced]}
  notReadyWhen: {conditions: [ACK.Terminal]}
- target: securityGroup
  group: ec2.services.k8s.aws
  kind: SecurityGroup
  plural: securitygroups
  scope: Namespaced
  valueFrom: [status.id]
  readyWhen: {conditions: [ACK.ResourceSynced]}
  notReadyWhen: {conditions: [ACK.Terminal]}
- target: launchTemplate
  group: ec2.services.k8s.aws
  kind: LaunchTemplate
  plural: launchtemplates
  scope: Namespaced
  valueFrom: [status.id]
  readyWhen: {conditions: [ACK.ResourceSynced]}
  notReadyWhen: {conditions: [ACK.Terminal]}
