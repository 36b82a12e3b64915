# One input for each format, with every field that the format has. It need not be one that EKS would take.
nodegroup:
  nodegroupName: workers
  clusterName: prod
  version: "1.33"
  releaseVersion: 1.33.0-20250704
  capacityType: SPOT
  scalingConfig: {minSize: 1, maxSize: 9, desiredSize: 2}
  instanceTypes: [m5.large]
  subnets: [subnet-a]
  remoteAccess: {ec2SshKey: ops, sourceSecurityGroups: [sg-a]}
  amiType: CUSTOM
  nodeRole: arn:aws:iam::111122223333:role/nodes
  labels: {team: data}
  taints: [{key: a, value: b, effect: NO_SCHEDULE}]
  diskSize: 20
  updateConfig: {maxUnavailable: 1, maxUnavailablePercentage: 10, updateStrategy: MINIMAL}
  nodeRepairConfig:
    enabled: true
    maxUnhealthyNodeThresholdCount: 2
    maxUnhealthyNodeThresholdPercentage: 20
    maxParallelNodesRepairedCount: 2
    maxParallelNodesRepairedPercentage: 20
    nodeRepairConfigOverrides: [{nodeMonitoringCondition: A, nodeUnhealthyReason: B, minRepairWaitTimeMins: 10, repairAction: Reboot}]
  warmPoolConfig: {enabled: true, minSize: 1, maxGroupPreparedCapacity: 3, poolState: STOPPED, reuseOnScaleIn: true}
  launchTemplate: {id: lt-0a, name: nodes, version: "3"}
  tags: {team: data}
---
Parameters:
  Max: {Default: 9}
Resources:
  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties: {LaunchTemplateName: nodes, LaunchTemplateData: {ImageId: ami-0a, SecurityGroupIds: [sg-a]}}
  Workers:
    Type: AWS::EKS::Nodegroup
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      AmiType: AL2023_x86_64_STANDARD
      CapacityType: SPOT
      ClusterName: prod
      DiskSize: 20
      ForceUpdateEnabled: true
      InstanceTypes: [m5.large]
      Labels: {team: data}
      LaunchTemplate: {Name: nodes, Version: $Latest}
      NodeRepairConfig: {Enabled: true, MaxParallelNodesRepairedCount: 2}
      NodeRole: arn:aws:iam::111122223333:role/nodes
      NodegroupName: workers
      ReleaseVersion: 1.33.0-20250704
      RemoteAccess: {Ec2SshKey: ops, SourceSecurityGroups: [sg-a]}
      ScalingConfig: {MinSize: 1, MaxSize: {Ref: Max}, DesiredSize: 2}
      Subnets: [subnet-a]
      Tags: {team: data}
      Taints: [{Key: a, Value: b, Effect: NO_SCHEDULE}]
      UpdateConfig: {MaxUnavailable: 1, MaxUnavailablePercentage: 10, UpdateStrategy: MINIMAL}
      Version: "1.33"
      WarmPoolConfig: {Enabled: true, MinSize: 1}
---
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-north-1, tags: {env: prod}}
vpc: {subnets: {private: {a: {id: subnet-a}}}}
managedNodeGroups:
  - name: workers
    additionalVolumes: [{volumeName: /dev/sdb, volumeSize: 50}]
    ami: ami-0a
    amiFamily: AmazonLinux2023
    asgSuspendProcesses: [AZRebalance]
    bottlerocket: {enableAdminContainer: true}
    capacityReservation: {capacityReservationPreference: open}
    desiredCapacity: 2
    disableIMDSv1: true
    disablePodIMDS: true
    ebsOptimized: true
    efaEnabled: true
    enableDetailedMonitoring: true
    iam: {instanceRoleARN: "arn:aws:iam::111122223333:role/nodes", instanceRoleName: nodes, withAddonPolicies: {ebs: true}}
    instanceMarketOptions: {marketType: spot}
    instanceName: node
    instancePrefix: prod
    instanceSelector: {vCPUs: 2}
    instanceType: m5.xlarge
    instanceTypes: [m5.large]
    labels: {team: data}
    launchTemplate: {id: lt-0a, version: "3"}
    maxPodsPerNode: 20
    maxSize: ${MAX:=9}
    minSize: 1
    nodeRepairConfig: {enabled: true}
    outpostARN: outpost
    overrideBootstrapCommand: join
    placement: {groupName: near}
    preBootstrapCommands: [one, two]
    privateNetworking: true
    propagateASGTags: true
    releaseVersion: 1.33.0-20250704
    securityGroups: {attachIDs: [sg-a]}
    spot: true
    ssh: {allow: true, publicKeyName: ops}
    subnets: [a]
    tags: {team: data}
    taints: [{key: a, value: b, effect: NoSchedule}]
    updateConfig: {maxUnavailable: 1}
    volumeEncrypted: true
    volumeIOPS: 3000
    volumeKmsKeyID: key
    volumeName: /dev/xvda
    volumeSize: 80
    volumeThroughput: 125
    volumeType: gp3
  - {name: zoned, availabilityZones: [eu-north-1a], amiFamily: Bottlerocket, instanceType: m5.large}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
spec:
  deletionPolicy: Orphan
  providerConfigRef: {name: hub}
  references: [{patchesFrom: {name: sizes, fieldPath: data.max}}]
  forProvider:
    manifest:
      apiVersion: eks.aws.upbound.io/v1beta2
      kind: NodeGroup
      metadata: {annotations: {crossplane.io/external-name: workers, crossplane.io/paused: "true"}}
      spec:
        deletionPolicy: Orphan
        managementPolicies: [Observe]
        providerConfigRef: {name: other, policy: {resolve: Always}}
        writeConnectionSecretToRef: {name: secret, namespace: default}
        initProvider: {version: "1.32", capacityType: SPOT, scalingConfig: {minSize: 1, desiredSize: 3}}
        forProvider:
          amiType: AL2023_x86_64_STANDARD
          clusterNameSelector: {matchLabels: {name: prod}, policy: {resolve: Always}}
          diskSize: 20
          forceUpdateVersion: true
          instanceTypes: [m5.large]
          labels: {team: data}
          launchTemplate: {id: lt-0a, name: nodes, version: $Latest}
          nodeRepairConfig: {enabled: true}
          nodeRoleArnRef: {name: nodes}
          region: eu-north-1
          releaseVersion: 1.33.0-20250704
          remoteAccess: {ec2SshKey: ops, sourceSecurityGroupIdRefs: [{name: ssh}]}
          scalingConfig: {minSize: 1, maxSize: 9, desiredSize: 2}
          subnetIds: [subnet-a]
          tags: {team: data}
          taint: [{key: a, value: b, effect: NO_SCHEDULE}]
          updateConfig: {maxUnavailable: 1}
          version: "1.33"
          versionRef: {name: prod}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: team, annotations: {services.k8s.aws/owner-account-id: "444455556666"}}
  - apiVersion: eks.services.k8s.aws/v1alpha1
    kind: Nodegroup
    metadata:
      namespace: team
      annotations:
        services.k8s.aws/region: eu-north-1
        services.k8s.aws/read-only: "true"
        services.k8s.aws/deletion-policy: retain
        services.k8s.aws/adoption-policy: adopt
        eks.services.k8s.aws/force-update-version: "true"
        eks.services.k8s.aws/desired-size-managed-by: external-autoscaler
    spec:
      amiType: AL2023_x86_64_STANDARD
      capacityType: SPOT
      clientRequestToken: token
      clusterRef: {from: {name: prod, namespace: team}}
      diskSize: 20
      instanceTypes: [m5.large]
      labels: {team: data}
      launchTemplate: {id: lt-0a, name: nodes, version: "3"}
      name: workers
      nodeRole: arn:aws:iam::111122223333:role/nodes
      releaseVersion: 1.33.0-20250704
      remoteAccess: {ec2SshKey: ops, sourceSecurityGroups: [sg-a]}
      scalingConfig: {minSize: 1, maxSize: 9, desiredSize: 2}
      subnetRefs: [{from: {name: a}}]
      tags: {team: data}
      taints: [{key: a, value: b, effect: NO_SCHEDULE}]
      updateConfig: {maxUnavailable: 1, maxUnavailablePercentage: 10}
      version: "1.33"
---
apiVersion: v1
kind: List
items:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: prod}, spec: {controlPlaneRef: {name: plane}}}
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    kind: AWSManagedControlPlane
    metadata: {name: plane}
    spec: {eksClusterName: prod, region: eu-north-1, additionalTags: {env: prod}, identityRef: {name: customer}}
  - apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachinePool
    metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: "true"}}
    spec: {clusterName: prod, replicas: 2, failureDomains: [eu-north-1a], template: {spec: {version: v1.33, infrastructureRef: {name: pool}}}}
  - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSManagedMachinePool
    metadata: {name: pool}
    spec:
      additionalTags: {team: data}
      amiType: AL2023_x86_64_STANDARD
      amiVersion: 1.33.0-20250704
      availabilityZoneSubnetType: private
      availabilityZones: [eu-north-1a]
      awsLaunchTemplate: {instanceType: m5.large, rootVolume: {size: 50}}
      capacityType: spot
      diskSize: 20
      eksNodegroupName: workers
      instanceType: m5.large
      labels: {team: data}
      lifecycleHooks: [{name: hook}]
      nodeRepairConfig: {enabled: true}
      remoteAccess: {sshKeyName: ops, public: true, sourceSecurityGroups: [sg-a]}
      roleAdditionalPolicies: [policy]
      roleName: nodes
      rolePath: /team/
      rolePermissionsBoundary: boundary
      scaling: {minSize: 1, maxSize: 9}
      subnetIDs: [subnet-a]
      taints: [{key: a, value: b, effect: no-schedule}]
      updateConfig: {maxUnavailable: 1, maxUnavailablePercentage: 10}
