apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodegroups.eks.paddock.dev
spec:
  group: eks.paddock.dev
  names:
    kind: NodeGroup
    plural: nodegroups
    shortNames:
      - ng
    singular: nodegroup
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
          name: Ready
          type: string
        - jsonPath: ".status.conditions[?(@.type==\"Synced\")].status"
          name: Synced
          type: string
        - jsonPath: ".status.externalName"
          name: External-Name
          type: string
        - jsonPath: ".status.atProvider.status"
          name: Status
          type: string
        - jsonPath: ".status.atProvider.version"
          name: Version
          type: string
        - jsonPath: ".status.atProvider.scalingConfig.desiredSize"
          name: Desired
          type: integer
        - jsonPath: ".status.summary.reason"
          name: Reason
          type: string
        - jsonPath: ".metadata.creationTimestamp"
          name: Age
          type: date
        - jsonPath: ".status.summary.message"
          name: Message
          priority: 1
          type: string
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: An Amazon EKS managed node group.
          properties:
            spec:
              description: The node group that should exist, and how Paddock may get there.
              properties:
                adoptionPolicy:
                  description: "Whether an existing group is taken over: Never (the default), IfUnowned, or Always, which also takes another owner's."
                  enum:
                    - Never
                    - IfUnowned
                    - Always
                  type: string
                autoscalerHints:
                  description: |-
                    Adds the node-template tags with which cluster-autoscaler scales up from zero to the Auto Scaling groups: one
                    for each label and taint. Where there is room, more follow for Windows, Neuron devices, ephemeral storage, the
                    capacity type and the group's name. A tag that you write wins.
                  type: boolean
                deletionPolicy:
                  description: Whether deleting this object deletes the group (Delete, the default) or leaves it (Orphan).
                  enum:
                    - Delete
                    - Orphan
                  type: string
                desiredSizePolicy:
                  description: |-
                    Whether desiredSize is held (Enforce, the default) or sent only when its value changes (OnChange). OnChange
                    sends none on adoption. Under Enforce, the third correction in a row raises a SizeContested Warning.
                  enum:
                    - Enforce
                    - OnChange
                  type: string
                drain:
                  description: "Empties nodes through the Eviction API before a replacement, a shrink or a deletion takes them away. `{}` takes the defaults."
                  properties:
                    batch:
                      description: "How many nodes are emptied at a time: a number, or a percentage that is rounded down, to at least one. The default is 10%."
                      x-kubernetes-int-or-string: true
                      minimum: -2147483648
                      maximum: 2147483647
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(type(self) == int && self < 1)"
                          message: "must be a number of nodes, 1 or more, or a percentage from 1% to 100%"
                        - rule: "!(type(self) == string && !self.matches(r'^([1-9]\\d{0,8}|([1-9]\\d?|100)%)$'))"
                          message: "must be a number of nodes, 1 or more, or a percentage from 1% to 100%"
                    onTimeout:
                      description: |-
                        What follows the timeout: Stall (the default) keeps trying, RollBack returns to the old group, and Force gives
                        up the pods that are left. RollBack also acts if the successor fails to create, or stays degraded or short of
                        Ready nodes that long. With no group to return to, it is Stall. Force never goes on without a successor's
                        capacity.
                      enum:
                        - Stall
                        - RollBack
                        - Force
                      type: string
                    soak:
                      description: How long an emptied old group is kept, as the way back. The default is 0s.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$'))"
                          message: must be days, hours, minutes and seconds, such as 1h or 2d
                    timeout:
                      description: |-
                        How long a batch may take, and how long a successor's nodes may take to be Ready. The default is 30m. The clock
                        stops during a pause, a Freeze or a wait for a turn, without the Update policy, and while the cluster cannot be
                        reached. It runs while Paddock is down.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$'))"
                          message: must be days, hours, minutes and seconds, such as 30m or 1h30m
                        - rule: "!(self.matches(r'^(0+[dhms])+$'))"
                          message: "would leave a batch no time: write a time such as 30m"
                  type: object
                forProvider:
                  description: The group as EKS should have it. An absent field is not managed.
                  properties:
                    amiFamily:
                      description: |-
                        The family within which the AMI type is inferred from the instance types: AL2023 (the default), AL2,
                        Bottlerocket, or WindowsServer{2019,2022,2025}{Core,Full}. Immutable. One accelerated type selects the
                        accelerated AMI. An inferred type never changes an existing group. A successor's is inferred again in the old
                        family, and stays FIPS. With a custom image, this says what the image is built on.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^(AL2023|AL2|Bottlerocket|WindowsServer\\d{4}(Core|Full))$'))"
                          message: must be AL2023, AL2, Bottlerocket, or a Windows family such as WindowsServer2022Core
                    amiType:
                      description: An EKS AMI type, such as AL2023_x86_64_STANDARD, in place of amiFamily. Immutable.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^(CUSTOM|[A-Z][A-Z0-9]*_\\w+)$'))"
                          message: "must be an EKS AMI type, such as AL2023_x86_64_STANDARD; a family goes in amiFamily, and an AMI's ID in launchTemplate.data.imageId"
                    autoScalingGroupTags:
                      description: |-
                        AWS tags on the group's Auto Scaling groups. Tags that others set stay. There is room for 45 with the hints, or
                        44 with drain. If they do not fit, none is written. Keys that start with aws: or eks: are refused.
                      items:
                        properties:
                          key:
                            description: "The tag's key."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && self.matches(r'^eks:'))"
                                message: "is one of the tags by which EKS manages the group: leave it out"
                              - rule: "!(!self.contains('$(') && self.matches(r'^paddock\\.dev/drain$'))"
                                message: "is the tag in which Paddock records a drain: leave it out"
                              - rule: "!(!self.contains('$(') && self.matches(r'^([Aa][Ww][Ss]:|(paddock\\.dev/owner|paddock\\.dev/replaces)$)'))"
                                message: "is a tag that only AWS or Paddock sets: leave it out"
                              - rule: "!(!self.contains('$(') && size(self) == 0)"
                                message: "is an empty key: write one of 1 to 128 characters"
                              - rule: "!(!self.contains('$(') && size(self) > 128)"
                                message: "is too long a key: write one of 1 to 128 characters"
                          propagateAtLaunch:
                            description: Whether instances launched from now on get the tag too.
                            type: boolean
                          value:
                            description: "The tag's value."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && size(self) > 256)"
                                message: must be at most 256 characters
                        required:
                          - key
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(size(self) > 50)"
                          message: must have at most 50 entries
                        - rule: "!(self.exists(a, !self.exists_one(b, a.key == b.key)))"
                          message: "must not hold a key twice: keep one of the two"
                      maxItems: 64
                    capacityType:
                      description: ON_DEMAND, SPOT or CAPACITY_BLOCK. Immutable.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^[A-Z][A-Z0-9_]*$'))"
                          message: "must be spelled as EKS does: ON_DEMAND, SPOT or CAPACITY_BLOCK"
                    clusterName:
                      description: The name of the EKS cluster.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^[0-9A-Za-z][\\w-]{0,99}$'))"
                          message: "must be the cluster's name, not its ARN: at most 100 letters, digits, - and _, starting with a letter or digit"
                    clusterNameRef:
                      description: "The object that gives the cluster's name."
                      properties:
                        apiGroup:
                          description: "Looks only in this API group; \"\" means ConfigMaps."
                          type: string
                        name:
                          description: "The object's name. A namespaced one must be in this namespace."
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.matches(r'^[^\\s$/]+$'))"
                              message: "must be an object's name, with no namespace and no placeholder"
                        policy:
                          description: When the value is looked up again.
                          properties:
                            resolution:
                              description: "Required (the default) waits for the target; Optional goes on without it."
                              enum:
                                - Required
                                - Optional
                              type: string
                            resolve:
                              description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                              enum:
                                - IfNotPresent
                                - Always
                              type: string
                          type: object
                      required:
                        - name
                      type: object
                      x-kubernetes-map-type: atomic
                    clusterNameSelector:
                      description: "Selects the one object that gives the cluster's name."
                      properties:
                        apiGroup:
                          description: "Looks only in this API group; \"\" means ConfigMaps."
                          type: string
                        availabilityZones:
                          description: "For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one."
                          items:
                            type: string
                          type: array
                        matchControllerRef:
                          description: The object must have the same controlling owner as this one. Without an owner, nothing matches.
                          type: boolean
                        matchExpressions:
                          description: "Requirements that the object's labels must meet."
                          items:
                            properties:
                              key:
                                description: "The label's key."
                                type: string
                              operator:
                                description: In, NotIn, Exists or DoesNotExist.
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                type: string
                              values:
                                description: The values, for In and NotIn.
                                items:
                                  type: string
                                type: array
                            required:
                              - key
                              - operator
                            type: object
                            x-kubernetes-validations:
                              - rule: "!(has(self.operator) && self.operator.matches(r'In$') && !(has(self.values)))"
                                message: needs at least one of values
                                fieldPath: ".operator"
                              - rule: "!(has(self.operator) && self.operator.matches(r'In$') && has(self.values) && size(self.values) == 0)"
                                message: needs at least one of values
                                fieldPath: ".operator"
                              - rule: "!(has(self.operator) && self.operator.matches(r'Exist') && has(self.values) && size(self.values) > 0)"
                                message: "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn"
                                fieldPath: ".values"
                          type: array
                          maxItems: 64
                        matchLabels:
                          additionalProperties:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(self.matches(r'\\$\\('))"
                                message: "holds a placeholder, which a selector does not fill in: write the text itself"
                          description: Labels that the object must have.
                          type: object
                          maxProperties: 128
                          x-kubernetes-validations:
                            - rule: "!self.exists(key, key.matches(r'\\$\\('))"
                              message: "holds a placeholder, which a selector does not fill in: write the text itself"
                              messageExpression: "\"\\\"%s\\\" holds a placeholder, which a selector does not fill in: write the text itself\".format([self.filter(key, key.matches(r'\\$\\('))[0]])"
                        matchTags:
                          additionalProperties:
                            type: string
                          description: "For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC."
                          type: object
                        minMatches:
                          description: "For lists only: wait until at least this many match. The default is 1."
                          format: int32
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                        policy:
                          description: When the value is looked up again.
                          properties:
                            resolution:
                              description: "Required (the default) waits for the target; Optional goes on without it."
                              enum:
                                - Required
                                - Optional
                              type: string
                            resolve:
                              description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                              enum:
                                - IfNotPresent
                                - Always
                              type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(has(self.minMatches))"
                          message: "is for selectors of lists: leave it out"
                          fieldPath: ".minMatches"
                        - rule: "!(has(self.matchTags))"
                          message: "is for subnets only: use matchLabels"
                          fieldPath: ".matchTags"
                        - rule: "!(has(self.availabilityZones))"
                          message: "is for subnets only: leave it out"
                          fieldPath: ".availabilityZones"
                    diskSize:
                      description: "The root disk's size in GiB. Not with a launch template. Immutable."
                      x-kubernetes-int-or-string: true
                      minimum: -2147483648
                      maximum: 2147483647
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                          message: must be a whole number, 1 or more
                    forceUpdateVersion:
                      description: Lets a roll evict pods that a PodDisruptionBudget protects. It starts no roll by itself.
                      type: boolean
                    instanceTypeSelector:
                      description: |-
                        Chooses the instance types by their shape, in place of instanceTypes. They are pinned once the group exists. The
                        newest types without local disks or faster networks come first. Prices are not read.
                      properties:
                        allow:
                          description: |-
                            Only types that match one of these patterns, such as m7*. Burstable, metal, accelerated and previous-generation
                            types are left out, unless a pattern matches nothing else.
                          items:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z0-9*-]*[.*][a-z0-9.*-]*$'))"
                                message: "must be a type or a pattern with *, such as m7i.large, m7i.* or m7*"
                          type: array
                          x-kubernetes-validations:
                            - rule: "!(size(self) == 0)"
                              message: "would allow nothing: list a pattern, or leave the field out"
                          maxItems: 64
                        architecture:
                          description: x86_64 or arm64. The default is that of amiType, then of the live group, then x86_64.
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.contains('$(') && !self.matches(r'^(x86_64|arm64)$'))"
                              message: must be x86_64 or arm64
                        deny:
                          description: No type that matches one of these patterns.
                          items:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z0-9*-]*[.*][a-z0-9.*-]*$'))"
                                message: "must be a type or a pattern with *, such as m7i.large, m7i.* or m7*"
                          type: array
                          maxItems: 64
                        gpus:
                          description: The number of NVIDIA GPUs. The default is no accelerator.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^\\d{1,9}$')) && int(self) >= 0 && int(self) <= 2147483647))"
                              message: must be a whole number, 0 or more
                        maxMatches:
                          description: The most types, 1 to 20 (the default).
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 20))"
                              message: must be a whole number from 1 to 20
                        memoryGiB:
                          description: "The exact memory in GiB. Required. Write a fraction in quotes, such as \"0.5\"."
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && type(self) == string && !self.matches(r'^(0\\.\\d{0,2}[1-9]0*|[1-9]\\d{0,5}(\\.\\d{1,3})?)$'))"
                              message: "must be a number of GiB above 0, such as 16 or \"0.5\""
                            - rule: "!((type(self) == int || !self.contains('$(')) && type(self) == int && self < 1)"
                              message: "must be a number of GiB above 0, such as 16 or \"0.5\""
                        vCpus:
                          description: The exact number of vCPUs. Required.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                              message: must be a whole number, 1 or more
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(!(has(self.vCpus)))"
                          message: "needs vCpus: an autoscaler takes all of a group's types for one shape"
                        - rule: "!(!(has(self.memoryGiB)))"
                          message: "needs memoryGiB: an autoscaler takes all of a group's types for one shape"
                    instanceTypes:
                      description: EC2 instance types, in order of priority. Immutable.
                      items:
                        type: string
                        maxLength: 1024
                        x-kubernetes-validations:
                          - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*\\.[a-z0-9-]+$'))"
                            message: must be one instance type, such as m7g.large
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(size(self) > 20)"
                          message: must list at most 20 types
                      maxItems: 64
                    labels:
                      additionalProperties:
                        type: string
                        maxLength: 1024
                        x-kubernetes-validations:
                          - rule: "!(!self.contains('$(') && !self.matches(r'^[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?$'))"
                            message: "must be 1 to 63 letters, digits, -, _ and ., starting and ending with a letter or digit; in place of an empty value, which EKS refuses, write \"true\""
                      description: |-
                        Kubernetes labels for the nodes, as a map. When present, the group has exactly these. Keys that start with
                        kubernetes.io/, k8s.io/, eks.amazonaws.com/ or node-role.kubernetes.io/ are refused.
                      type: object
                      maxProperties: 128
                      x-kubernetes-validations:
                        - rule: "!self.exists(key, !key.contains('$(') && !key.matches(r'^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([\\w.-]*[A-Za-z0-9])?$'))"
                          message: "must be a key such as team or example.com/team: letters, digits, -, _ and ., starting and ending with a letter or digit"
                          messageExpression: "\"\\\"%s\\\" must be a key such as team or example.com/team: letters, digits, -, _ and ., starting and ending with a letter or digit\".format([self.filter(key, !key.contains('$(') && !key.matches(r'^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([\\w.-]*[A-Za-z0-9])?$'))[0]])"
                        - rule: "!self.exists(key, !key.contains('$(') && size(key) > 63)"
                          message: "is too long a key for EKS: write at most 63 characters, its prefix included"
                          messageExpression: "\"\\\"%s\\\" is too long a key for EKS: write at most 63 characters, its prefix included\".format([self.filter(key, !key.contains('$(') && size(key) > 63)[0]])"
                        - rule: "!self.exists(key, !key.contains('$(') && key.matches(r'^(kubernetes\\.io|k8s\\.io|eks\\.amazonaws\\.com)/'))"
                          message: "has a prefix that EKS reserves: use one of your own, such as example.com/"
                          messageExpression: "\"\\\"%s\\\" has a prefix that EKS reserves: use one of your own, such as example.com/\".format([self.filter(key, !key.contains('$(') && key.matches(r'^(kubernetes\\.io|k8s\\.io|eks\\.amazonaws\\.com)/'))[0]])"
                        - rule: "!self.exists(key, !key.contains('$(') && key.matches(r'\\.(kubernetes|k8s)\\.io/') && !key.matches(r'(^|\\.)(node|kubelet)\\.kubernetes\\.io/|^(topology|failure-domain\\.beta)\\.kubernetes\\.io/(zone|region)$|^beta\\.kubernetes\\.io/(arch|os|instance-type)$'))"
                          message: "is a label that a node may not give itself, so none would join: use a prefix of your own, or node.kubernetes.io/"
                          messageExpression: "\"\\\"%s\\\" is a label that a node may not give itself, so none would join: use a prefix of your own, or node.kubernetes.io/\".format([self.filter(key, !key.contains('$(') && key.matches(r'\\.(kubernetes|k8s)\\.io/') && !key.matches(r'(^|\\.)(node|kubelet)\\.kubernetes\\.io/|^(topology|failure-domain\\.beta)\\.kubernetes\\.io/(zone|region)$|^beta\\.kubernetes\\.io/(arch|os|instance-type)$'))[0]])"
                    launchTemplate:
                      description: An existing EC2 launch template, or the data of one that Paddock owns. It cannot be added, removed or swapped later.
                      properties:
                        data:
                          description: The content of a template that Paddock creates, versions and deletes, or of one that it adopts. A change rolls the nodes.
                          properties:
                            blockDeviceMappings:
                              description: "The nodes' disks, by device."
                              items:
                                properties:
                                  deviceName:
                                    description: The device, such as /dev/xvda.
                                    type: string
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: "!(!self.contains('$(') && !self.matches(r'^\\S+$'))"
                                        message: must name a device, such as /dev/xvda
                                  ebs:
                                    description: The EBS volume.
                                    properties:
                                      deleteOnTermination:
                                        description: Whether it is deleted with its instance.
                                        type: boolean
                                      ebsCardIndex:
                                        description: The EBS card, on a type that has several.
                                        x-kubernetes-int-or-string: true
                                        minimum: 0
                                        maximum: 2147483647
                                        pattern: "^\\d{1,9}$|\\$\\("
                                      encrypted:
                                        description: Whether the volume is encrypted.
                                        type: boolean
                                      iops:
                                        description: I/O operations a second.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                      kmsKeyId:
                                        description: The KMS key that encrypts it.
                                        type: string
                                        maxLength: 1024
                                      multiAvailabilityZoneConfiguration:
                                        description: Replication to other zones.
                                        properties:
                                          configurationType:
                                            description: multi-az-1.
                                            type: string
                                          standbyAvailabilityZones:
                                            description: The zones that stand by.
                                            items:
                                              properties:
                                                availabilityZone:
                                                  description: "The zone's name."
                                                  type: string
                                                availabilityZoneId:
                                                  description: "The zone's ID, in place of its name."
                                                  type: string
                                              type: object
                                            type: array
                                        type: object
                                      snapshotId:
                                        description: The snapshot that it starts from.
                                        type: string
                                        maxLength: 1024
                                        x-kubernetes-validations:
                                          - rule: "!(!self.contains('$(') && !self.matches(r'^snap-[\\w-]+$'))"
                                            message: must be one ID, such as snap-0123456789abcdef0
                                      throughput:
                                        description: MiB a second, for gp3.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                      volumeInitializationRate:
                                        description: MiB a second at which the snapshot is loaded.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                      volumeSize:
                                        description: The size in GiB.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                      volumeType:
                                        description: The volume type, such as gp3.
                                        type: string
                                        maxLength: 1024
                                        x-kubernetes-validations:
                                          - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                            message: must be spelled as EC2 does, such as gp3
                                    type: object
                                    x-kubernetes-validations:
                                      - rule: "!(has(self.kmsKeyId) && !self.kmsKeyId.contains('$(') && has(self.encrypted) && self.encrypted == false)"
                                        message: "needs encrypted: true"
                                        fieldPath: ".kmsKeyId"
                                      - rule: "!(has(self.iops) && has(self.volumeType) && self.volumeType.matches(r'^(gp2|st1|sc1|standard)$'))"
                                        message: "cannot be set for this volumeType: leave it out, or use gp3"
                                        fieldPath: ".iops"
                                      - rule: "!(has(self.throughput) && has(self.volumeType) && self.volumeType.matches(r'^(gp2|io1|io2|st1|sc1|standard)$'))"
                                        message: "cannot be set for this volumeType: leave it out, or use gp3"
                                        fieldPath: ".throughput"
                                      - rule: "!(has(self.volumeType) && self.volumeType.matches(r'^io[12]$') && !(has(self.iops)))"
                                        message: needs iops
                                        fieldPath: ".volumeType"
                                  noDevice:
                                    description: "\"\" leaves out a device that the image has."
                                    type: string
                                  virtualName:
                                    description: An instance store volume, such as ephemeral0.
                                    type: string
                                required:
                                  - deviceName
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 64
                              x-kubernetes-validations:
                                - rule: "!(self.exists(a, !self.exists_one(b, a.deviceName == b.deviceName)))"
                                  message: "must not hold a deviceName twice: keep one of the two"
                            capacityReservationSpecification:
                              description: Which capacity reservation the nodes use.
                              properties:
                                capacityReservationPreference:
                                  description: open, none or capacity-reservations-only.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as open, none or capacity-reservations-only
                                capacityReservationTarget:
                                  description: A particular reservation, or a group of them.
                                  properties:
                                    capacityReservationId:
                                      description: The ID of the reservation.
                                      type: string
                                      maxLength: 1024
                                      x-kubernetes-validations:
                                        - rule: "!(!self.contains('$(') && !self.matches(r'^cr-[\\w-]+$'))"
                                          message: must be one ID, such as cr-0123456789abcdef0
                                    capacityReservationResourceGroupArn:
                                      description: The ARN of a resource group of reservations.
                                      type: string
                                      maxLength: 1024
                                  type: object
                                  x-kubernetes-validations:
                                    - rule: "!(has(self.capacityReservationResourceGroupArn) && !self.capacityReservationResourceGroupArn.contains('$(') && has(self.capacityReservationId) && !self.capacityReservationId.contains('$('))"
                                      message: "cannot be set beside capacityReservationId: keep one of the two"
                                      fieldPath: ".capacityReservationResourceGroupArn"
                              type: object
                            cpuOptions:
                              description: Cores, threads and processor features.
                              properties:
                                amdSevSnp:
                                  description: enabled or disabled, for AMD SEV-SNP.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as enabled
                                coreCount:
                                  description: How many cores.
                                  x-kubernetes-int-or-string: true
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                                      message: must be a whole number, 1 or more
                                nestedVirtualization:
                                  description: enabled or disabled.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as enabled
                                threadsPerCore:
                                  description: "1 turns simultaneous multithreading off."
                                  x-kubernetes-int-or-string: true
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                                      message: must be a whole number, 1 or more
                              type: object
                            creditSpecification:
                              description: CPU credits of burstable types.
                              properties:
                                cpuCredits:
                                  description: standard or unlimited.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as standard or unlimited
                              type: object
                            disableApiStop:
                              description: "Whether EC2's API refuses to stop an instance."
                              type: boolean
                            disableApiTermination:
                              description: "Whether EC2's API refuses to terminate an instance. Auto Scaling still does."
                              type: boolean
                            diskEncrypted:
                              description: Whether that disk is encrypted.
                              type: boolean
                            diskSize:
                              description: "The size in GiB of the disk that pods use: /dev/xvda on Amazon Linux, /dev/xvdb on Bottlerocket, /dev/sda1 on Windows."
                              x-kubernetes-int-or-string: true
                              minimum: -2147483648
                              maximum: 2147483647
                              maxLength: 1024
                              x-kubernetes-validations:
                                - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                                  message: must be a whole number, 1 or more
                            ebsOptimized:
                              description: Whether the instances have dedicated bandwidth to EBS.
                              type: boolean
                            enclaveOptions:
                              description: Nitro Enclaves.
                              properties:
                                enabled:
                                  description: Whether the instances can run enclaves.
                                  type: boolean
                              type: object
                            imageId:
                              description: A custom AMI. Then joinCluster or the user data must join the node to the cluster. It cannot be added or removed later.
                              type: string
                              maxLength: 1024
                              x-kubernetes-validations:
                                - rule: "!(!self.contains('$(') && !self.matches(r'^ami-[\\w-]+$'))"
                                  message: must be one ID, such as ami-0123456789abcdef0
                            includeClusterSecurityGroup:
                              description: "False leaves out the cluster's security group where others are named."
                              type: boolean
                            instanceMarketOptions:
                              description: |-
                                The market for capacity blocks. For spot nodes, set capacityType instead. A block also needs capacityType
                                CAPACITY_BLOCK, its reservation's ID and exactly one instance type. Changing that type rolls the nodes. Scale
                                the group to 0 before any roll.
                              properties:
                                marketType:
                                  description: capacity-block.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as capacity-block
                                    - rule: "!(!self.contains('$(') && self.matches(r'^spot$'))"
                                      message: "is refused by EKS in a template: set forProvider.capacityType to SPOT instead"
                              type: object
                            instanceType:
                              description: |-
                                The one instance type, in place of instanceTypes. A change rolls the nodes, where a change of instanceTypes
                                replaces the group. It cannot be taken out again.
                              type: string
                              maxLength: 1024
                              x-kubernetes-validations:
                                - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*\\.[a-z0-9-]+$'))"
                                  message: must be one instance type, such as m7g.large
                            joinCluster:
                              description: |-
                                Adds the user data with which a custom AL2023 or Bottlerocket image joins the cluster. Your own settings win.
                                Without amiFamily, the image is taken for AL2023, with a warning.
                              type: boolean
                            kernelId:
                              description: The kernel of a paravirtual image.
                              type: string
                            keyName:
                              description: "The name of an EC2 key pair for SSH. \"\" says that the key of a group that is being replaced is to be dropped."
                              type: string
                            licenseSpecifications:
                              description: "License Manager's configurations."
                              items:
                                properties:
                                  licenseConfigurationArn:
                                    description: The ARN of a license configuration.
                                    type: string
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            maintenanceOptions:
                              description: What EC2 does about failed hardware.
                              properties:
                                autoRecovery:
                                  description: default or disabled.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as default or disabled
                              type: object
                            metadataOptions:
                              description: "The instance metadata service's settings."
                              properties:
                                httpEndpoint:
                                  description: enabled or disabled.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as enabled
                                    - rule: "!(!self.contains('$(') && self.matches(r'^disabled$'))"
                                      message: "leaves a node without the credentials to join: to keep pods out, set httpTokens to required and httpPutResponseHopLimit to 1"
                                httpProtocolIpv6:
                                  description: enabled or disabled, for the IPv6 endpoint.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as enabled
                                httpPutResponseHopLimit:
                                  description: How many hops a reply may take, 1 to 64. Pods outside the host network need 2.
                                  x-kubernetes-int-or-string: true
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 64))"
                                      message: must be a whole number from 1 to 64
                                httpTokens:
                                  description: "required allows IMDSv2 only; optional allows IMDSv1 too."
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as required or optional
                                instanceMetadataTags:
                                  description: "disabled. EKS's own tags hold a slash, which the metadata service cannot serve."
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as enabled
                              type: object
                            monitoring:
                              description: Detailed CloudWatch monitoring.
                              properties:
                                enabled:
                                  description: Whether metrics are sent every minute.
                                  type: boolean
                                metricCategoryIds:
                                  description: The categories of metrics.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            networkInterfaces:
                              description: "The nodes' network interfaces. Their subnets come from the group."
                              items:
                                properties:
                                  associateCarrierIpAddress:
                                    description: Whether the node gets a carrier address, in a Wavelength Zone.
                                    type: boolean
                                  associatePublicIpAddress:
                                    description: Whether the node gets a public IPv4 address.
                                    type: boolean
                                  connectionTrackingSpecification:
                                    description: How long idle connections are tracked.
                                    properties:
                                      tcpEstablishedTimeout:
                                        description: Seconds, for an established TCP connection.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                      udpStreamTimeout:
                                        description: Seconds, for a UDP stream.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                      udpTimeout:
                                        description: Seconds, for other UDP flows.
                                        x-kubernetes-int-or-string: true
                                        minimum: 1
                                        maximum: 2147483647
                                        pattern: "^[1-9]\\d{0,8}$|\\$\\("
                                    type: object
                                  deleteOnTermination:
                                    description: Whether the interface is deleted with its instance.
                                    type: boolean
                                  description:
                                    description: A description of the interface.
                                    type: string
                                  deviceIndex:
                                    description: "The interface's position on its network card. The default is 0, and no two may share one."
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  enaQueueCount:
                                    description: How many ENA queues it has.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  enaSrdSpecification:
                                    description: ENA Express.
                                    properties:
                                      enaSrdEnabled:
                                        description: Whether TCP uses ENA Express.
                                        type: boolean
                                      enaSrdUdpSpecification:
                                        description: The same for UDP.
                                        properties:
                                          enaSrdUdpEnabled:
                                            description: Whether UDP uses ENA Express.
                                            type: boolean
                                        type: object
                                    type: object
                                  groups:
                                    description: Security groups for this interface, beside those of securityGroupIds.
                                    items:
                                      type: string
                                      maxLength: 1024
                                      x-kubernetes-validations:
                                        - rule: "!(!self.contains('$(') && !self.matches(r'^sg-[\\w-]+$'))"
                                          message: must be one ID, such as sg-0123456789abcdef0
                                    type: array
                                    maxItems: 64
                                  interfaceType:
                                    description: interface, efa or efa-only.
                                    type: string
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                        message: must be spelled as EC2 does, such as interface, efa or efa-only
                                  ipv4PrefixCount:
                                    description: How many IPv4 prefixes it gets.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  ipv6AddressCount:
                                    description: How many IPv6 addresses it gets.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  ipv6PrefixCount:
                                    description: How many IPv6 prefixes it gets.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  networkCardIndex:
                                    description: The network card.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  primaryIpv6:
                                    description: Whether its first IPv6 address stays its primary one.
                                    type: boolean
                                  secondaryPrivateIpAddressCount:
                                    description: How many more private IPv4 addresses it gets.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 64
                            networkPerformanceOptions:
                              description: How bandwidth is shared between the network and EBS.
                              properties:
                                bandwidthWeighting:
                                  description: default, vpc-1 or ebs-1.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as default, vpc-1 or ebs-1
                              type: object
                            placement:
                              description: Placement group and tenancy.
                              properties:
                                affinity:
                                  description: default or host, for a Dedicated Host.
                                  type: string
                                availabilityZone:
                                  description: "A zone. Auto Scaling goes by the group's subnets all the same."
                                  type: string
                                availabilityZoneId:
                                  description: The same, by ID.
                                  type: string
                                groupId:
                                  description: The ID of a placement group, in place of its name.
                                  type: string
                                  maxLength: 1024
                                groupName:
                                  description: The name of a placement group.
                                  type: string
                                  maxLength: 1024
                                hostId:
                                  description: A Dedicated Host.
                                  type: string
                                hostResourceGroupArn:
                                  description: A resource group of Dedicated Hosts.
                                  type: string
                                partitionNumber:
                                  description: The partition within a partition placement group.
                                  x-kubernetes-int-or-string: true
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                                      message: must be a whole number, 1 or more
                                spreadDomain:
                                  description: Reserved by EC2.
                                  type: string
                                tenancy:
                                  description: default, dedicated or host.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as default, dedicated or host
                              type: object
                              x-kubernetes-validations:
                                - rule: "!(has(self.groupId) && !self.groupId.contains('$(') && has(self.groupName) && !self.groupName.contains('$('))"
                                  message: "cannot be set beside groupName: keep one of the two"
                                  fieldPath: ".groupId"
                            privateDnsNameOptions:
                              description: "The nodes' host names."
                              properties:
                                enableResourceNameDnsAAAARecord:
                                  description: The same with an AAAA record.
                                  type: boolean
                                enableResourceNameDnsARecord:
                                  description: Whether DNS answers for the resource name with an A record.
                                  type: boolean
                                hostnameType:
                                  description: ip-name or resource-name.
                                  type: string
                                  maxLength: 1024
                                  x-kubernetes-validations:
                                    - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                      message: must be spelled as EC2 does, such as ip-name or resource-name
                              type: object
                            ramDiskId:
                              description: The RAM disk of a paravirtual image.
                              type: string
                            secondaryInterfaces:
                              description: Interfaces on a secondary network.
                              items:
                                properties:
                                  deleteOnTermination:
                                    description: Whether the interface is deleted with its instance.
                                    type: boolean
                                  deviceIndex:
                                    description: "The interface's position on its network card."
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  enaQueueCount:
                                    description: How many ENA queues it has.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  interfaceType:
                                    description: secondary.
                                    type: string
                                  ipv6AddressCount:
                                    description: How many IPv6 addresses it gets.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  networkCardIndex:
                                    description: The network card.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  privateIpAddressCount:
                                    description: How many private IPv4 addresses it gets.
                                    x-kubernetes-int-or-string: true
                                    minimum: 0
                                    maximum: 2147483647
                                    pattern: "^\\d{1,9}$|\\$\\("
                                  secondarySubnetId:
                                    description: The subnet of the secondary network.
                                    type: string
                                  vlanMode:
                                    description: access.
                                    type: string
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 64
                            securityGroupIdRefs:
                              description: "The objects that give those security groups' IDs."
                              items:
                                properties:
                                  apiGroup:
                                    description: "Looks only in this API group; \"\" means ConfigMaps."
                                    type: string
                                  name:
                                    description: "The object's name. A namespaced one must be in this namespace."
                                    type: string
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: "!(!self.matches(r'^[^\\s$/]+$'))"
                                        message: "must be an object's name, with no namespace and no placeholder"
                                  policy:
                                    description: When the value is looked up again.
                                    properties:
                                      resolution:
                                        description: "Required (the default) waits for the target; Optional goes on without it."
                                        enum:
                                          - Required
                                          - Optional
                                        type: string
                                      resolve:
                                        description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                        enum:
                                          - IfNotPresent
                                          - Always
                                        type: string
                                    type: object
                                required:
                                  - name
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 64
                            securityGroupIdSelector:
                              description: "Selects the objects that give those security groups' IDs."
                              properties:
                                apiGroup:
                                  description: "Looks only in this API group; \"\" means ConfigMaps."
                                  type: string
                                availabilityZones:
                                  description: "For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one."
                                  items:
                                    type: string
                                  type: array
                                matchControllerRef:
                                  description: The object must have the same controlling owner as this one. Without an owner, nothing matches.
                                  type: boolean
                                matchExpressions:
                                  description: "Requirements that the object's labels must meet."
                                  items:
                                    properties:
                                      key:
                                        description: "The label's key."
                                        type: string
                                      operator:
                                        description: In, NotIn, Exists or DoesNotExist.
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        type: string
                                      values:
                                        description: The values, for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                      - key
                                      - operator
                                    type: object
                                    x-kubernetes-validations:
                                      - rule: "!(has(self.operator) && self.operator.matches(r'In$') && !(has(self.values)))"
                                        message: needs at least one of values
                                        fieldPath: ".operator"
                                      - rule: "!(has(self.operator) && self.operator.matches(r'In$') && has(self.values) && size(self.values) == 0)"
                                        message: needs at least one of values
                                        fieldPath: ".operator"
                                      - rule: "!(has(self.operator) && self.operator.matches(r'Exist') && has(self.values) && size(self.values) > 0)"
                                        message: "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn"
                                        fieldPath: ".values"
                                  type: array
                                  maxItems: 64
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: "!(self.matches(r'\\$\\('))"
                                        message: "holds a placeholder, which a selector does not fill in: write the text itself"
                                  description: Labels that the object must have.
                                  type: object
                                  maxProperties: 128
                                  x-kubernetes-validations:
                                    - rule: "!self.exists(key, key.matches(r'\\$\\('))"
                                      message: "holds a placeholder, which a selector does not fill in: write the text itself"
                                      messageExpression: "\"\\\"%s\\\" holds a placeholder, which a selector does not fill in: write the text itself\".format([self.filter(key, key.matches(r'\\$\\('))[0]])"
                                matchTags:
                                  additionalProperties:
                                    type: string
                                  description: "For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC."
                                  type: object
                                minMatches:
                                  description: "For lists only: wait until at least this many match. The default is 1."
                                  format: int32
                                  type: integer
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  x-kubernetes-validations:
                                    - rule: "!(self < 1)"
                                      message: "must be 1 or more; to go on with none, set policy.resolution to Optional"
                                policy:
                                  description: When the value is looked up again.
                                  properties:
                                    resolution:
                                      description: "Required (the default) waits for the target; Optional goes on without it."
                                      enum:
                                        - Required
                                        - Optional
                                      type: string
                                    resolve:
                                      description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                      enum:
                                        - IfNotPresent
                                        - Always
                                      type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-validations:
                                - rule: "!(has(self.matchTags))"
                                  message: "is for subnets only: use matchLabels"
                                  fieldPath: ".matchTags"
                                - rule: "!(has(self.availabilityZones))"
                                  message: "is for subnets only: leave it out"
                                  fieldPath: ".availabilityZones"
                            securityGroupIds:
                              description: "Security groups for the nodes, beside the cluster's own. With networkInterfaces, they go on every interface."
                              items:
                                type: string
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!(!self.contains('$(') && !self.matches(r'^sg-[\\w-]+$'))"
                                    message: must be one ID, such as sg-0123456789abcdef0
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 64
                            tagSpecifications:
                              description: Further tags for one type of resource each.
                              items:
                                properties:
                                  resourceType:
                                    description: instance, volume, network-interface or spot-instances-request.
                                    type: string
                                    maxLength: 1024
                                    x-kubernetes-validations:
                                      - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*$'))"
                                        message: must be spelled as EC2 does, such as instance, volume or network-interface
                                  tags:
                                    additionalProperties:
                                      type: string
                                    description: The tags, as a map. They win over those of data.tags.
                                    type: object
                                    maxProperties: 50
                                required:
                                  - resourceType
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 8
                              x-kubernetes-validations:
                                - rule: "!(self.exists(a, !self.exists_one(b, a.resourceType == b.resourceType)))"
                                  message: "must not hold a resourceType twice: keep one of the two"
                            tags:
                              additionalProperties:
                                type: string
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!(!self.contains('$(') && size(self) > 256)"
                                    message: must be at most 256 characters
                              description: |-
                                AWS tags for the instances, their volumes and network interfaces, and the template itself, as a map. An instance
                                has room for 45. An adopted template keeps its own value of a tag, such as Name.
                              type: object
                              x-kubernetes-validations:
                                - rule: "!(size(self) > 50)"
                                  message: must have at most 50 entries
                                - rule: "!self.exists(key, !key.contains('$(') && key.matches(r'^([Aa][Ww][Ss]:|(paddock\\.dev/owner|paddock\\.dev/replaces)$)'))"
                                  message: "is a tag that only AWS or Paddock sets: leave it out"
                                  messageExpression: "\"\\\"%s\\\" is a tag that only AWS or Paddock sets: leave it out\".format([self.filter(key, !key.contains('$(') && key.matches(r'^([Aa][Ww][Ss]:|(paddock\\.dev/owner|paddock\\.dev/replaces)$)'))[0]])"
                                - rule: "!self.exists(key, !key.contains('$(') && size(key) == 0)"
                                  message: "is an empty key: write one of 1 to 128 characters"
                                  messageExpression: "\"\\\"%s\\\" is an empty key: write one of 1 to 128 characters\".format([self.filter(key, !key.contains('$(') && size(key) == 0)[0]])"
                                - rule: "!self.exists(key, !key.contains('$(') && size(key) > 128)"
                                  message: "is too long a key: write one of 1 to 128 characters"
                                  messageExpression: "\"\\\"%s\\\" is too long a key: write one of 1 to 128 characters\".format([self.filter(key, !key.contains('$(') && size(key) > 128)[0]])"
                              maxProperties: 128
                            userData:
                              description: |-
                                Plain text, taken as it is and wrapped as the AMI family needs. A lone text that is MIME, TOML or in powershell
                                tags is not wrapped again. On Amazon Linux, commands without #! run in bash. The limit is 16 KiB once wrapped.
                              type: string
                              x-kubernetes-validations:
                                - rule: "!(size(self) > 16384)"
                                  message: "must fit in EC2's 16 KiB: have a short script fetch the rest"
                            userDataParts:
                              description: Up to 32 such texts, such as a NodeConfig and a script, which Paddock joins in order.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                              maxItems: 32
                            userDataTemplate:
                              description: Like userData, with $(name) placeholders filled in. It follows any userDataParts.
                              type: string
                          type: object
                          x-kubernetes-validations:
                            - rule: "!(has(self.joinCluster) && self.joinCluster == true && !(has(self.imageId)))"
                              message: "is for a custom image, since EKS joins its own: set imageId, or leave joinCluster out"
                              fieldPath: ".joinCluster"
                            - rule: "!(has(self.userDataTemplate) && has(self.userData))"
                              message: "cannot be set beside userData: keep one of the two"
                              fieldPath: ".userDataTemplate"
                            - rule: "!(has(self.userDataParts) && has(self.userData))"
                              message: "cannot be set beside userData: make that one of the parts"
                              fieldPath: ".userDataParts"
                        id:
                          description: The ID of an existing template. Beside data, the template that the group runs is adopted.
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.contains('$(') && !self.matches(r'^lt-[\\w-]+$'))"
                              message: must be one ID, such as lt-0123456789abcdef0
                        idRef:
                          description: "The object that gives the template's ID."
                          properties:
                            apiGroup:
                              description: "Looks only in this API group; \"\" means ConfigMaps."
                              type: string
                            name:
                              description: "The object's name. A namespaced one must be in this namespace."
                              type: string
                              maxLength: 1024
                              x-kubernetes-validations:
                                - rule: "!(!self.matches(r'^[^\\s$/]+$'))"
                                  message: "must be an object's name, with no namespace and no placeholder"
                            policy:
                              description: When the value is looked up again.
                              properties:
                                resolution:
                                  description: "Required (the default) waits for the target; Optional goes on without it."
                                  enum:
                                    - Required
                                    - Optional
                                  type: string
                                resolve:
                                  description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                  enum:
                                    - IfNotPresent
                                    - Always
                                  type: string
                              type: object
                          required:
                            - name
                          type: object
                          x-kubernetes-map-type: atomic
                        idSelector:
                          description: "Selects the one object that gives the template's ID."
                          properties:
                            apiGroup:
                              description: "Looks only in this API group; \"\" means ConfigMaps."
                              type: string
                            availabilityZones:
                              description: "For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one."
                              items:
                                type: string
                              type: array
                            matchControllerRef:
                              description: The object must have the same controlling owner as this one. Without an owner, nothing matches.
                              type: boolean
                            matchExpressions:
                              description: "Requirements that the object's labels must meet."
                              items:
                                properties:
                                  key:
                                    description: "The label's key."
                                    type: string
                                  operator:
                                    description: In, NotIn, Exists or DoesNotExist.
                                    enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                    type: string
                                  values:
                                    description: The values, for In and NotIn.
                                    items:
                                      type: string
                                    type: array
                                required:
                                  - key
                                  - operator
                                type: object
                                x-kubernetes-validations:
                                  - rule: "!(has(self.operator) && self.operator.matches(r'In$') && !(has(self.values)))"
                                    message: needs at least one of values
                                    fieldPath: ".operator"
                                  - rule: "!(has(self.operator) && self.operator.matches(r'In$') && has(self.values) && size(self.values) == 0)"
                                    message: needs at least one of values
                                    fieldPath: ".operator"
                                  - rule: "!(has(self.operator) && self.operator.matches(r'Exist') && has(self.values) && size(self.values) > 0)"
                                    message: "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn"
                                    fieldPath: ".values"
                              type: array
                              maxItems: 64
                            matchLabels:
                              additionalProperties:
                                type: string
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!(self.matches(r'\\$\\('))"
                                    message: "holds a placeholder, which a selector does not fill in: write the text itself"
                              description: Labels that the object must have.
                              type: object
                              maxProperties: 128
                              x-kubernetes-validations:
                                - rule: "!self.exists(key, key.matches(r'\\$\\('))"
                                  message: "holds a placeholder, which a selector does not fill in: write the text itself"
                                  messageExpression: "\"\\\"%s\\\" holds a placeholder, which a selector does not fill in: write the text itself\".format([self.filter(key, key.matches(r'\\$\\('))[0]])"
                            matchTags:
                              additionalProperties:
                                type: string
                              description: "For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC."
                              type: object
                            minMatches:
                              description: "For lists only: wait until at least this many match. The default is 1."
                              format: int32
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                            policy:
                              description: When the value is looked up again.
                              properties:
                                resolution:
                                  description: "Required (the default) waits for the target; Optional goes on without it."
                                  enum:
                                    - Required
                                    - Optional
                                  type: string
                                resolve:
                                  description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                  enum:
                                    - IfNotPresent
                                    - Always
                                  type: string
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-validations:
                            - rule: "!(has(self.minMatches))"
                              message: "is for selectors of lists: leave it out"
                              fieldPath: ".minMatches"
                            - rule: "!(has(self.matchTags))"
                              message: "is for subnets only: use matchLabels"
                              fieldPath: ".matchTags"
                            - rule: "!(has(self.availabilityZones))"
                              message: "is for subnets only: leave it out"
                              fieldPath: ".availabilityZones"
                        name:
                          description: The name of an existing template, in place of its ID.
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.contains('$(') && !self.matches(r'^[\\w()./-]{3,128}$'))"
                              message: must be 3 to 128 letters, digits and ().-/_
                        version:
                          description: |-
                            A version number, or $Latest or $Default to follow. A change rolls the nodes. Without it, a new group starts
                            with the default version and stays on it.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && type(self) == string && !self.matches(r'^([1-9]\\d{0,8}|\\$Latest|\\$Default)$'))"
                              message: must be a version number from 1 up, $Latest or $Default
                            - rule: "!((type(self) == int || !self.contains('$(')) && type(self) == int && self < 1)"
                              message: must be a version number from 1 up, $Latest or $Default
                      type: object
                      x-kubernetes-validations:
                        - rule: "!(!(has(self.id)) && !(has(self.name)) && !(has(self.idRef)) && !(has(self.idSelector)) && !(has(self.data)))"
                          message: needs id, name, idRef or idSelector for a template that exists, or data for one that Paddock makes
                        - rule: "!(has(self.name) && !self.name.contains('$(') && has(self.id) && !self.id.contains('$('))"
                          message: "cannot be set beside id: keep one of the two"
                          fieldPath: ".name"
                        - rule: "!(has(self.idRef) && has(self.data))"
                          message: "cannot be set beside data: the object that it finds manages the template; to adopt one, write its id"
                          fieldPath: ".idRef"
                        - rule: "!(has(self.idSelector) && has(self.data))"
                          message: "cannot be set beside data: the object that it finds manages the template; to adopt one, write its id"
                          fieldPath: ".idSelector"
                        - rule: "!(has(self.version) && (type(self.version) == int || !self.version.contains('$(')) && has(self.data))"
                          message: "cannot be set beside data: leave it out, since Paddock numbers the versions of its own templates"
                          fieldPath: ".version"
                    nodeGroupName:
                      description: "The group's name in EKS. The default is the annotation crossplane.io/external-name, then metadata.name."
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^[0-9A-Za-z][\\w-]{0,62}$'))"
                          message: must be at most 63 letters, digits, - and _, starting with a letter or digit
                    nodeRepairConfig:
                      description: Whether and how EKS repairs unhealthy nodes.
                      properties:
                        enabled:
                          description: Whether EKS repairs unhealthy nodes.
                          type: boolean
                        maxParallelNodesRepairedCount:
                          description: How many nodes are repaired at once.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                              message: must be a whole number, 1 or more
                        maxParallelNodesRepairedPercentage:
                          description: The same limit as a percentage, in place of the count.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 100))"
                              message: must be a whole number from 1 to 100
                        maxUnhealthyNodeThresholdCount:
                          description: Repairs stop while more nodes than this are unhealthy.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                              message: must be a whole number, 1 or more
                        maxUnhealthyNodeThresholdPercentage:
                          description: The same threshold as a percentage, in place of the count.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 100))"
                              message: must be a whole number from 1 to 100
                        nodeRepairConfigOverrides:
                          description: Other actions and waits for particular conditions.
                          items:
                            properties:
                              minRepairWaitTimeMins:
                                description: Minutes to wait before the repair.
                                x-kubernetes-int-or-string: true
                                minimum: 1
                                maximum: 2147483647
                                pattern: "^[1-9]\\d{0,8}$|\\$\\("
                              nodeMonitoringCondition:
                                description: The node condition that this applies to.
                                type: string
                              nodeUnhealthyReason:
                                description: The reason of that condition.
                                type: string
                              repairAction:
                                description: Replace, Reboot or NoAction.
                                type: string
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!(!self.contains('$(') && !self.matches(r'^[A-Z][a-z]\\w*$'))"
                                    message: "must be spelled as EKS does: Replace, Reboot or NoAction"
                            required:
                              - minRepairWaitTimeMins
                              - nodeMonitoringCondition
                              - nodeUnhealthyReason
                              - repairAction
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                          maxItems: 64
                      type: object
                      x-kubernetes-validations:
                        - rule: "!(has(self.maxUnhealthyNodeThresholdPercentage) && (type(self.maxUnhealthyNodeThresholdPercentage) == int || !self.maxUnhealthyNodeThresholdPercentage.contains('$(')) && has(self.maxUnhealthyNodeThresholdCount) && (type(self.maxUnhealthyNodeThresholdCount) == int || !self.maxUnhealthyNodeThresholdCount.contains('$(')))"
                          message: "cannot be set beside maxUnhealthyNodeThresholdCount: keep one of the two"
                          fieldPath: ".maxUnhealthyNodeThresholdPercentage"
                        - rule: "!(has(self.maxParallelNodesRepairedPercentage) && (type(self.maxParallelNodesRepairedPercentage) == int || !self.maxParallelNodesRepairedPercentage.contains('$(')) && has(self.maxParallelNodesRepairedCount) && (type(self.maxParallelNodesRepairedCount) == int || !self.maxParallelNodesRepairedCount.contains('$(')))"
                          message: "cannot be set beside maxParallelNodesRepairedCount: keep one of the two"
                          fieldPath: ".maxParallelNodesRepairedPercentage"
                    nodeRoleArn:
                      description: |-
                        The ARN of the nodes' IAM role. Needed only to create the group. Immutable. It is the same with or without its
                        path.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^arn:[a-z-]+:iam::\\d{12}:role/\\S+$'))"
                          message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/nodes
                    nodeRoleArnRef:
                      description: "The object that gives the role's ARN."
                      properties:
                        apiGroup:
                          description: "Looks only in this API group; \"\" means ConfigMaps."
                          type: string
                        name:
                          description: "The object's name. A namespaced one must be in this namespace."
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.matches(r'^[^\\s$/]+$'))"
                              message: "must be an object's name, with no namespace and no placeholder"
                        policy:
                          description: When the value is looked up again.
                          properties:
                            resolution:
                              description: "Required (the default) waits for the target; Optional goes on without it."
                              enum:
                                - Required
                                - Optional
                              type: string
                            resolve:
                              description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                              enum:
                                - IfNotPresent
                                - Always
                              type: string
                          type: object
                      required:
                        - name
                      type: object
                      x-kubernetes-map-type: atomic
                    nodeRoleArnSelector:
                      description: "Selects the one object that gives the role's ARN."
                      properties:
                        apiGroup:
                          description: "Looks only in this API group; \"\" means ConfigMaps."
                          type: string
                        availabilityZones:
                          description: "For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one."
                          items:
                            type: string
                          type: array
                        matchControllerRef:
                          description: The object must have the same controlling owner as this one. Without an owner, nothing matches.
                          type: boolean
                        matchExpressions:
                          description: "Requirements that the object's labels must meet."
                          items:
                            properties:
                              key:
                                description: "The label's key."
                                type: string
                              operator:
                                description: In, NotIn, Exists or DoesNotExist.
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                type: string
                              values:
                                description: The values, for In and NotIn.
                                items:
                                  type: string
                                type: array
                            required:
                              - key
                              - operator
                            type: object
                            x-kubernetes-validations:
                              - rule: "!(has(self.operator) && self.operator.matches(r'In$') && !(has(self.values)))"
                                message: needs at least one of values
                                fieldPath: ".operator"
                              - rule: "!(has(self.operator) && self.operator.matches(r'In$') && has(self.values) && size(self.values) == 0)"
                                message: needs at least one of values
                                fieldPath: ".operator"
                              - rule: "!(has(self.operator) && self.operator.matches(r'Exist') && has(self.values) && size(self.values) > 0)"
                                message: "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn"
                                fieldPath: ".values"
                          type: array
                          maxItems: 64
                        matchLabels:
                          additionalProperties:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(self.matches(r'\\$\\('))"
                                message: "holds a placeholder, which a selector does not fill in: write the text itself"
                          description: Labels that the object must have.
                          type: object
                          maxProperties: 128
                          x-kubernetes-validations:
                            - rule: "!self.exists(key, key.matches(r'\\$\\('))"
                              message: "holds a placeholder, which a selector does not fill in: write the text itself"
                              messageExpression: "\"\\\"%s\\\" holds a placeholder, which a selector does not fill in: write the text itself\".format([self.filter(key, key.matches(r'\\$\\('))[0]])"
                        matchTags:
                          additionalProperties:
                            type: string
                          description: "For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC."
                          type: object
                        minMatches:
                          description: "For lists only: wait until at least this many match. The default is 1."
                          format: int32
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                        policy:
                          description: When the value is looked up again.
                          properties:
                            resolution:
                              description: "Required (the default) waits for the target; Optional goes on without it."
                              enum:
                                - Required
                                - Optional
                              type: string
                            resolve:
                              description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                              enum:
                                - IfNotPresent
                                - Always
                              type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(has(self.minMatches))"
                          message: "is for selectors of lists: leave it out"
                          fieldPath: ".minMatches"
                        - rule: "!(has(self.matchTags))"
                          message: "is for subnets only: use matchLabels"
                          fieldPath: ".matchTags"
                        - rule: "!(has(self.availabilityZones))"
                          message: "is for subnets only: leave it out"
                          fieldPath: ".availabilityZones"
                    region:
                      description: "The AWS region. The default is the ProviderConfig's, then the controller's."
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^[a-z]+(-[a-z]+)+-\\d+$'))"
                          message: must be the plain name of a region, such as eu-north-1, with no zone letter and no placeholder
                    releaseVersion:
                      description: |-
                        The AMI release, such as 1.33.0-20250704. A change rolls the nodes. It does not set the Kubernetes version, so
                        write both to change the minor.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^\\d[\\w.+-]*$'))"
                          message: "must be an AMI release, such as 1.33.0-20250704; to follow the newest, leave it out and set upgrade.release to Latest"
                    remoteAccess:
                      description: SSH access to the nodes. Not with a launch template. Immutable.
                      properties:
                        ec2SshKey:
                          description: The name of an EC2 key pair. Without source security groups, SSH is open to the internet.
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.contains('$(') && size(self) == 0)"
                              message: "must name an EC2 key pair; for no SSH, leave remoteAccess out"
                        sourceSecurityGroupIdRefs:
                          description: "The objects that give those security groups' IDs."
                          items:
                            properties:
                              apiGroup:
                                description: "Looks only in this API group; \"\" means ConfigMaps."
                                type: string
                              name:
                                description: "The object's name. A namespaced one must be in this namespace."
                                type: string
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!(!self.matches(r'^[^\\s$/]+$'))"
                                    message: "must be an object's name, with no namespace and no placeholder"
                              policy:
                                description: When the value is looked up again.
                                properties:
                                  resolution:
                                    description: "Required (the default) waits for the target; Optional goes on without it."
                                    enum:
                                      - Required
                                      - Optional
                                    type: string
                                  resolve:
                                    description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                    enum:
                                      - IfNotPresent
                                      - Always
                                    type: string
                                type: object
                            required:
                              - name
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                          maxItems: 64
                        sourceSecurityGroupIdSelector:
                          description: "Selects the objects that give those security groups' IDs."
                          properties:
                            apiGroup:
                              description: "Looks only in this API group; \"\" means ConfigMaps."
                              type: string
                            availabilityZones:
                              description: "For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one."
                              items:
                                type: string
                              type: array
                            matchControllerRef:
                              description: The object must have the same controlling owner as this one. Without an owner, nothing matches.
                              type: boolean
                            matchExpressions:
                              description: "Requirements that the object's labels must meet."
                              items:
                                properties:
                                  key:
                                    description: "The label's key."
                                    type: string
                                  operator:
                                    description: In, NotIn, Exists or DoesNotExist.
                                    enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                    type: string
                                  values:
                                    description: The values, for In and NotIn.
                                    items:
                                      type: string
                                    type: array
                                required:
                                  - key
                                  - operator
                                type: object
                                x-kubernetes-validations:
                                  - rule: "!(has(self.operator) && self.operator.matches(r'In$') && !(has(self.values)))"
                                    message: needs at least one of values
                                    fieldPath: ".operator"
                                  - rule: "!(has(self.operator) && self.operator.matches(r'In$') && has(self.values) && size(self.values) == 0)"
                                    message: needs at least one of values
                                    fieldPath: ".operator"
                                  - rule: "!(has(self.operator) && self.operator.matches(r'Exist') && has(self.values) && size(self.values) > 0)"
                                    message: "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn"
                                    fieldPath: ".values"
                              type: array
                              maxItems: 64
                            matchLabels:
                              additionalProperties:
                                type: string
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!(self.matches(r'\\$\\('))"
                                    message: "holds a placeholder, which a selector does not fill in: write the text itself"
                              description: Labels that the object must have.
                              type: object
                              maxProperties: 128
                              x-kubernetes-validations:
                                - rule: "!self.exists(key, key.matches(r'\\$\\('))"
                                  message: "holds a placeholder, which a selector does not fill in: write the text itself"
                                  messageExpression: "\"\\\"%s\\\" holds a placeholder, which a selector does not fill in: write the text itself\".format([self.filter(key, key.matches(r'\\$\\('))[0]])"
                            matchTags:
                              additionalProperties:
                                type: string
                              description: "For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC."
                              type: object
                            minMatches:
                              description: "For lists only: wait until at least this many match. The default is 1."
                              format: int32
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              x-kubernetes-validations:
                                - rule: "!(self < 1)"
                                  message: "must be 1 or more; to go on with none, set policy.resolution to Optional"
                            policy:
                              description: When the value is looked up again.
                              properties:
                                resolution:
                                  description: "Required (the default) waits for the target; Optional goes on without it."
                                  enum:
                                    - Required
                                    - Optional
                                  type: string
                                resolve:
                                  description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                  enum:
                                    - IfNotPresent
                                    - Always
                                  type: string
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-validations:
                            - rule: "!(has(self.matchTags))"
                              message: "is for subnets only: use matchLabels"
                              fieldPath: ".matchTags"
                            - rule: "!(has(self.availabilityZones))"
                              message: "is for subnets only: leave it out"
                              fieldPath: ".availabilityZones"
                        sourceSecurityGroupIds:
                          description: The security groups from which SSH is allowed.
                          items:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^sg-[\\w-]+$'))"
                                message: must be one ID, such as sg-0123456789abcdef0
                          type: array
                          x-kubernetes-list-type: atomic
                          maxItems: 64
                      type: object
                      x-kubernetes-validations:
                        - rule: "!(!(has(self.ec2SshKey)))"
                          message: "needs ec2SshKey; for no SSH, leave remoteAccess out"
                    scalingConfig:
                      description: "The group's size and its bounds. Without it, a create takes EKS's defaults."
                      properties:
                        desiredSize:
                          description: "The number of nodes. Leave it out when an autoscaler owns the size: the group then starts at minSize."
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^\\d{1,9}$')) && int(self) >= 0 && int(self) <= 2147483647))"
                              message: must be a whole number, 0 or more
                        maxSize:
                          description: "The most nodes; at least 1. A create defaults it to the size or 2, whichever is more."
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 2147483647))"
                              message: must be a whole number, 1 or more
                        minSize:
                          description: The fewest nodes. A create defaults it to 1, or to 0 for a desiredSize of 0.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^\\d{1,9}$')) && int(self) >= 0 && int(self) <= 2147483647))"
                              message: must be a whole number, 0 or more
                      type: object
                      x-kubernetes-validations:
                        - rule: "!(has(self.minSize) && has(self.maxSize) && (type(self.minSize) == int || self.minSize.matches(r'^\\d{1,9}$')) && (type(self.maxSize) == int || self.maxSize.matches(r'^\\d{1,9}$')) && int(self.minSize) > int(self.maxSize))"
                          message: "is above maxSize: lower it, or raise maxSize"
                          fieldPath: ".minSize"
                        - rule: "!(has(self.minSize) && has(self.desiredSize) && (type(self.minSize) == int || self.minSize.matches(r'^\\d{1,9}$')) && (type(self.desiredSize) == int || self.desiredSize.matches(r'^\\d{1,9}$')) && int(self.minSize) > int(self.desiredSize))"
                          message: "is below minSize: raise it, or leave it out for an autoscaler to set"
                          fieldPath: ".desiredSize"
                        - rule: "!(has(self.desiredSize) && has(self.maxSize) && (type(self.desiredSize) == int || self.desiredSize.matches(r'^\\d{1,9}$')) && (type(self.maxSize) == int || self.maxSize.matches(r'^\\d{1,9}$')) && int(self.desiredSize) > int(self.maxSize))"
                          message: "is above maxSize: lower it, or leave it out for an autoscaler to set"
                          fieldPath: ".desiredSize"
                    subnetIdRefs:
                      description: "The objects that give the subnets' IDs."
                      items:
                        properties:
                          apiGroup:
                            description: "Looks only in this API group; \"\" means ConfigMaps."
                            type: string
                          name:
                            description: "The object's name. A namespaced one must be in this namespace."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.matches(r'^[^\\s$/]+$'))"
                                message: "must be an object's name, with no namespace and no placeholder"
                          policy:
                            description: When the value is looked up again.
                            properties:
                              resolution:
                                description: "Required (the default) waits for the target; Optional goes on without it."
                                enum:
                                  - Required
                                  - Optional
                                type: string
                              resolve:
                                description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                                enum:
                                  - IfNotPresent
                                  - Always
                                type: string
                            type: object
                        required:
                          - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                      maxItems: 64
                    subnetIdSelector:
                      description: Selects the subnets, by their objects or by their tags in EC2.
                      properties:
                        apiGroup:
                          description: "Looks only in this API group; \"\" means ConfigMaps."
                          type: string
                        availabilityZones:
                          description: "For subnets only: keeps those in these zones, by name or ID, and waits until each zone has one."
                          items:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^[a-z][a-z0-9-]*(\\d-?[a-z]|-w?l?a?z-?\\d+)$'))"
                                message: "must be a zone's name or ID, such as eu-north-1a or eun1-az1"
                          type: array
                          x-kubernetes-validations:
                            - rule: "!(size(self) == 0)"
                              message: "would keep no subnet: name a zone, or leave the field out"
                          maxItems: 64
                        matchControllerRef:
                          description: The object must have the same controlling owner as this one. Without an owner, nothing matches.
                          type: boolean
                        matchExpressions:
                          description: "Requirements that the object's labels must meet."
                          items:
                            properties:
                              key:
                                description: "The label's key."
                                type: string
                              operator:
                                description: In, NotIn, Exists or DoesNotExist.
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                type: string
                              values:
                                description: The values, for In and NotIn.
                                items:
                                  type: string
                                type: array
                            required:
                              - key
                              - operator
                            type: object
                            x-kubernetes-validations:
                              - rule: "!(has(self.operator) && self.operator.matches(r'In$') && !(has(self.values)))"
                                message: needs at least one of values
                                fieldPath: ".operator"
                              - rule: "!(has(self.operator) && self.operator.matches(r'In$') && has(self.values) && size(self.values) == 0)"
                                message: needs at least one of values
                                fieldPath: ".operator"
                              - rule: "!(has(self.operator) && self.operator.matches(r'Exist') && has(self.values) && size(self.values) > 0)"
                                message: "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn"
                                fieldPath: ".values"
                          type: array
                          maxItems: 64
                        matchLabels:
                          additionalProperties:
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(self.matches(r'\\$\\('))"
                                message: "holds a placeholder, which a selector does not fill in: write the text itself"
                          description: Labels that the object must have.
                          type: object
                          maxProperties: 128
                          x-kubernetes-validations:
                            - rule: "!self.exists(key, key.matches(r'\\$\\('))"
                              message: "holds a placeholder, which a selector does not fill in: write the text itself"
                              messageExpression: "\"\\\"%s\\\" holds a placeholder, which a selector does not fill in: write the text itself\".format([self.filter(key, key.matches(r'\\$\\('))[0]])"
                        matchTags:
                          additionalProperties:
                            type: string
                          description: "For subnets only, in place of the other matches: tags that they must have in EC2, within the cluster's VPC."
                          type: object
                          x-kubernetes-validations:
                            - rule: "!(size(self) == 0)"
                              message: "would match every subnet of the VPC: name a tag"
                        minMatches:
                          description: "For lists only: wait until at least this many match. The default is 1."
                          format: int32
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          x-kubernetes-validations:
                            - rule: "!(self < 1)"
                              message: "must be 1 or more; to go on with none, set policy.resolution to Optional"
                        policy:
                          description: When the value is looked up again.
                          properties:
                            resolution:
                              description: "Required (the default) waits for the target; Optional goes on without it."
                              enum:
                                - Required
                                - Optional
                              type: string
                            resolve:
                              description: "IfNotPresent (the default) pins the value once the group exists; Always follows the target."
                              enum:
                                - IfNotPresent
                                - Always
                              type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(has(self.matchTags) && has(self.matchLabels) && size(self.matchLabels) > 0)"
                          message: "asks EC2, while matchLabels is for objects: keep one of the two"
                          fieldPath: ".matchTags"
                        - rule: "!(has(self.matchTags) && has(self.matchExpressions) && size(self.matchExpressions) > 0)"
                          message: "asks EC2, while matchExpressions is for objects: keep one of the two"
                          fieldPath: ".matchTags"
                        - rule: "!(has(self.matchTags) && has(self.matchControllerRef) && self.matchControllerRef == true)"
                          message: "asks EC2, while matchControllerRef is for objects: keep one of the two"
                          fieldPath: ".matchTags"
                        - rule: "!(has(self.matchTags) && has(self.apiGroup))"
                          message: "asks EC2, while apiGroup is for objects: keep one of the two"
                          fieldPath: ".matchTags"
                    subnetIds:
                      description: "The IDs of the nodes' subnets. Needed only to create the group. Immutable."
                      items:
                        type: string
                        maxLength: 1024
                        x-kubernetes-validations:
                          - rule: "!(!self.contains('$(') && !self.matches(r'^subnet-[\\w-]+$'))"
                            message: must be one ID, such as subnet-0123456789abcdef0
                      type: array
                      x-kubernetes-list-type: atomic
                      maxItems: 64
                      x-kubernetes-validations:
                        - rule: "!(size(self) == 0)"
                          message: "must not be empty: list a subnet, or leave the field out"
                    tags:
                      additionalProperties:
                        type: string
                        maxLength: 1024
                        x-kubernetes-validations:
                          - rule: "!(!self.contains('$(') && size(self) > 256)"
                            message: must be at most 256 characters
                      description: |-
                        AWS tags on the node group itself, as a map. Tags that others set stay. Keys that start with aws: are
                        refused, and never touched. Paddock's own, such as paddock.dev/owner, are refused too.
                      type: object
                      x-kubernetes-validations:
                        - rule: "!(size(self) > 49)"
                          message: "must have at most 49 entries: EKS allows 50, and one is paddock.dev/owner"
                        - rule: "!self.exists(key, !key.contains('$(') && key.matches(r'^([Aa][Ww][Ss]:|(paddock\\.dev/owner|paddock\\.dev/replaces)$)'))"
                          message: "is a tag that only AWS or Paddock sets: leave it out"
                          messageExpression: "\"\\\"%s\\\" is a tag that only AWS or Paddock sets: leave it out\".format([self.filter(key, !key.contains('$(') && key.matches(r'^([Aa][Ww][Ss]:|(paddock\\.dev/owner|paddock\\.dev/replaces)$)'))[0]])"
                        - rule: "!self.exists(key, !key.contains('$(') && size(key) == 0)"
                          message: "is an empty key: write one of 1 to 128 characters"
                          messageExpression: "\"\\\"%s\\\" is an empty key: write one of 1 to 128 characters\".format([self.filter(key, !key.contains('$(') && size(key) == 0)[0]])"
                        - rule: "!self.exists(key, !key.contains('$(') && size(key) > 128)"
                          message: "is too long a key: write one of 1 to 128 characters"
                          messageExpression: "\"\\\"%s\\\" is too long a key: write one of 1 to 128 characters\".format([self.filter(key, !key.contains('$(') && size(key) > 128)[0]])"
                      maxProperties: 128
                    taints:
                      description: Kubernetes taints for the nodes. When present, the group has exactly these.
                      items:
                        properties:
                          effect:
                            description: "NoSchedule, PreferNoSchedule or NoExecute. EKS's spellings, such as NO_SCHEDULE, are the same."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^(NoSchedule|NO_SCHEDULE|PreferNoSchedule|PREFER_NO_SCHEDULE|NoExecute|NO_EXECUTE)$'))"
                                message: must be NoSchedule, PreferNoSchedule or NoExecute
                          key:
                            description: "The taint's key."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([\\w.-]*[A-Za-z0-9])?$'))"
                                message: "must be a key such as team or example.com/team: letters, digits, -, _ and ., starting and ending with a letter or digit"
                              - rule: "!(!self.contains('$(') && size(self) > 63)"
                                message: "is too long a key for EKS: write at most 63 characters, its prefix included"
                          value:
                            description: "The taint's value."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.contains('$(') && !self.matches(r'^([A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?)?$'))"
                                message: must be at most 63 letters, digits, -, _ and ., starting and ending with a letter or digit
                        required:
                          - effect
                          - key
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                        - rule: "!(size(self) > 50)"
                          message: must have at most 50 entries
                        - rule: "!(self.exists(a, a.effect in ['NoSchedule', 'NO_SCHEDULE'] && !self.exists_one(b, b.effect in ['NoSchedule', 'NO_SCHEDULE'] && a.key == b.key)))"
                          message: "must not hold a key twice with the effect NoSchedule: keep one of the two"
                        - rule: "!(self.exists(a, a.effect in ['PreferNoSchedule', 'PREFER_NO_SCHEDULE'] && !self.exists_one(b, b.effect in ['PreferNoSchedule', 'PREFER_NO_SCHEDULE'] && a.key == b.key)))"
                          message: "must not hold a key twice with the effect PreferNoSchedule: keep one of the two"
                        - rule: "!(self.exists(a, a.effect in ['NoExecute', 'NO_EXECUTE'] && !self.exists_one(b, b.effect in ['NoExecute', 'NO_EXECUTE'] && a.key == b.key)))"
                          message: "must not hold a key twice with the effect NoExecute: keep one of the two"
                      maxItems: 64
                    updateConfig:
                      description: How EKS rolls the nodes.
                      properties:
                        maxUnavailable:
                          description: How many nodes may be unavailable at once, 1 to 100.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 100))"
                              message: must be a whole number from 1 to 100
                        maxUnavailablePercentage:
                          description: What percentage of the nodes may be unavailable at once, in place of maxUnavailable.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^[1-9]\\d{0,8}$')) && int(self) >= 1 && int(self) <= 100))"
                              message: must be a whole number from 1 to 100
                        updateStrategy:
                          description: "DEFAULT launches new nodes first; MINIMAL terminates old ones first."
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.contains('$(') && !self.matches(r'^[A-Z][A-Z0-9_]*$'))"
                              message: "must be spelled as EKS does: DEFAULT or MINIMAL"
                      type: object
                      x-kubernetes-validations:
                        - rule: "!(has(self.maxUnavailablePercentage) && (type(self.maxUnavailablePercentage) == int || !self.maxUnavailablePercentage.contains('$(')) && has(self.maxUnavailable) && (type(self.maxUnavailable) == int || !self.maxUnavailable.contains('$(')))"
                          message: "cannot be set beside maxUnavailable: keep one of the two"
                          fieldPath: ".maxUnavailablePercentage"
                    version:
                      description: |-
                        The Kubernetes version, in quotes, such as "1.33". A change rolls the nodes. A version above the control plane's
                        waits for it. Without releaseVersion, a new version takes the newest release.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.contains('$(') && !self.matches(r'^(1\\.\\d{2,}|[2-9]\\.\\d+)$'))"
                          message: "must be a Kubernetes version with no \"v\" and no patch number, in quotes, such as \"1.30\""
                    warmPoolConfig:
                      description: A pool of instances that are kept ready to join.
                      properties:
                        enabled:
                          description: Whether the group has a warm pool. False removes it.
                          type: boolean
                        maxGroupPreparedCapacity:
                          description: The most instances in the pool and the group together.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^-?\\d{1,9}$')) && int(self) >= -1 && int(self) <= 2147483647))"
                              message: must be a whole number, -1 or more
                        minSize:
                          description: The fewest instances in the pool.
                          x-kubernetes-int-or-string: true
                          minimum: -2147483648
                          maximum: 2147483647
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!((type(self) == int || !self.contains('$(')) && !((type(self) == int || self.matches(r'^\\d{1,9}$')) && int(self) >= 0 && int(self) <= 2147483647))"
                              message: must be a whole number, 0 or more
                        poolState:
                          description: STOPPED, RUNNING or HIBERNATED.
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: "!(!self.contains('$(') && !self.matches(r'^[A-Z][A-Z0-9_]*$'))"
                              message: "must be spelled as EKS does: STOPPED, RUNNING or HIBERNATED"
                        reuseOnScaleIn:
                          description: Whether instances return to the pool on scale-in.
                          type: boolean
                      type: object
                  type: object
                  x-kubernetes-validations:
                    - rule: "!(!(has(self.clusterName)) && !(has(self.clusterNameRef)) && !(has(self.clusterNameSelector)))"
                      message: "must name the cluster: set clusterName, clusterNameRef or clusterNameSelector"
                    - rule: "!(has(self.instanceTypeSelector) && has(self.instanceTypes))"
                      message: "cannot be set beside instanceTypes: keep one of the two"
                      fieldPath: ".instanceTypeSelector"
                    - rule: "!(has(self.diskSize) && (type(self.diskSize) == int || !self.diskSize.contains('$(')) && has(self.launchTemplate))"
                      message: "cannot be set beside launchTemplate: set launchTemplate.data.diskSize, or the size in the template"
                      fieldPath: ".diskSize"
                    - rule: "!(has(self.remoteAccess) && has(self.remoteAccess.ec2SshKey) && !self.remoteAccess.ec2SshKey.contains('$(') && has(self.launchTemplate))"
                      message: "cannot be set beside launchTemplate: drop remoteAccess, and set the template's keyName"
                      fieldPath: ".remoteAccess.ec2SshKey"
                    - rule: "!(has(self.amiFamily) && !self.amiFamily.contains('$(') && has(self.amiType) && !self.amiType.contains('$(') && !self.amiType.matches(r'^CUSTOM$'))"
                      message: "cannot be set beside amiType: keep one of the two"
                      fieldPath: ".amiFamily"
                    - rule: "!(has(self.amiFamily) && !self.amiFamily.contains('$(') && self.amiFamily.matches(r'^AL2$') && has(self.version) && !self.version.contains('$(') && self.version.matches(r'^1\\.(3[3-9]|[4-9]\\d)$'))"
                      message: "has no Amazon Linux 2 image, which ended at 1.32: change the AMI family to AL2023 or Bottlerocket, which needs a new group (see replacementPolicy)"
                      fieldPath: ".version"
                    - rule: "!(has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^AL2_') && has(self.version) && !self.version.contains('$(') && self.version.matches(r'^1\\.(3[3-9]|[4-9]\\d)$'))"
                      message: "has no Amazon Linux 2 image, which ended at 1.32: change the AMI family to AL2023 or Bottlerocket, which needs a new group (see replacementPolicy)"
                      fieldPath: ".version"
                    - rule: "!(has(self.warmPoolConfig) && has(self.warmPoolConfig.enabled) && self.warmPoolConfig.enabled == true && has(self.warmPoolConfig.poolState) && !self.warmPoolConfig.poolState.contains('$(') && self.warmPoolConfig.poolState.matches(r'^HIBERNATED$') && has(self.amiFamily) && !self.amiFamily.contains('$(') && self.amiFamily.matches(r'^Bottlerocket$'))"
                      message: "does not work with Bottlerocket: write STOPPED or RUNNING"
                      fieldPath: ".warmPoolConfig.poolState"
                    - rule: "!(has(self.warmPoolConfig) && has(self.warmPoolConfig.enabled) && self.warmPoolConfig.enabled == true && has(self.warmPoolConfig.reuseOnScaleIn) && self.warmPoolConfig.reuseOnScaleIn == true && has(self.amiFamily) && !self.amiFamily.contains('$(') && self.amiFamily.matches(r'^Bottlerocket$'))"
                      message: "does not work with Bottlerocket: write false"
                      fieldPath: ".warmPoolConfig.reuseOnScaleIn"
                    - rule: "!(has(self.warmPoolConfig) && has(self.warmPoolConfig.enabled) && self.warmPoolConfig.enabled == true && has(self.warmPoolConfig.poolState) && !self.warmPoolConfig.poolState.contains('$(') && self.warmPoolConfig.poolState.matches(r'^HIBERNATED$') && has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^BOTTLEROCKET_'))"
                      message: "does not work with Bottlerocket: write STOPPED or RUNNING"
                      fieldPath: ".warmPoolConfig.poolState"
                    - rule: "!(has(self.warmPoolConfig) && has(self.warmPoolConfig.enabled) && self.warmPoolConfig.enabled == true && has(self.warmPoolConfig.reuseOnScaleIn) && self.warmPoolConfig.reuseOnScaleIn == true && has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^BOTTLEROCKET_'))"
                      message: "does not work with Bottlerocket: write false"
                      fieldPath: ".warmPoolConfig.reuseOnScaleIn"
                    - rule: "!(has(self.warmPoolConfig) && has(self.warmPoolConfig.enabled) && self.warmPoolConfig.enabled == true && has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^CUSTOM$'))"
                      message: "does not work with a custom image: write false"
                      fieldPath: ".warmPoolConfig.enabled"
                    - rule: "!(has(self.warmPoolConfig) && has(self.warmPoolConfig.enabled) && self.warmPoolConfig.enabled == true && has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.imageId) && !self.launchTemplate.data.imageId.contains('$('))"
                      message: "does not work with a custom image: write false"
                      fieldPath: ".warmPoolConfig.enabled"
                    - rule: "!(has(self.version) && !self.version.contains('$(') && has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^CUSTOM$'))"
                      message: "cannot be set for a custom image, which decides it: leave it out, and upgrade by changing the image"
                      fieldPath: ".version"
                    - rule: "!(has(self.version) && !self.version.contains('$(') && has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.imageId) && !self.launchTemplate.data.imageId.contains('$('))"
                      message: "cannot be set for a custom image, which decides it: leave it out, and upgrade by changing the image"
                      fieldPath: ".version"
                    - rule: "!(has(self.releaseVersion) && !self.releaseVersion.contains('$(') && has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^CUSTOM$'))"
                      message: "cannot be set for a custom image, which decides it: leave it out, and upgrade by changing the image"
                      fieldPath: ".releaseVersion"
                    - rule: "!(has(self.releaseVersion) && !self.releaseVersion.contains('$(') && has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.imageId) && !self.launchTemplate.data.imageId.contains('$('))"
                      message: "cannot be set for a custom image, which decides it: leave it out, and upgrade by changing the image"
                      fieldPath: ".releaseVersion"
                    - rule: "!(has(self.amiType) && !self.amiType.contains('$(') && !self.amiType.matches(r'^CUSTOM$') && has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.imageId) && !self.launchTemplate.data.imageId.contains('$('))"
                      message: "cannot be set beside launchTemplate.data.imageId: leave it out, or write CUSTOM"
                      fieldPath: ".amiType"
                    - rule: "!(has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^CUSTOM$') && !(has(self.launchTemplate)))"
                      message: needs a launchTemplate that names the image
                      fieldPath: ".amiType"
                    - rule: "!(has(self.amiType) && !self.amiType.contains('$(') && self.amiType.matches(r'^CUSTOM$') && has(self.launchTemplate) && has(self.launchTemplate.data) && !(has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.imageId)))"
                      message: needs launchTemplate.data.imageId
                      fieldPath: ".amiType"
                    - rule: "!(has(self.capacityType) && !self.capacityType.contains('$(') && self.capacityType.matches(r'^CAPACITY_BLOCK$') && !(has(self.launchTemplate)))"
                      message: needs a launchTemplate that targets the capacity reservation
                      fieldPath: ".capacityType"
                    - rule: "!(has(self.capacityType) && !self.capacityType.contains('$(') && self.capacityType.matches(r'^CAPACITY_BLOCK$') && has(self.instanceTypeSelector))"
                      message: "cannot choose for a capacity block: write the type of the reservation"
                      fieldPath: ".instanceTypeSelector"
                    - rule: "!(has(self.capacityType) && !self.capacityType.contains('$(') && self.capacityType.matches(r'^CAPACITY_BLOCK$') && has(self.launchTemplate) && has(self.launchTemplate.data) && !(has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.instanceMarketOptions) && has(self.launchTemplate.data.instanceMarketOptions.marketType)))"
                      message: "needs launchTemplate.data.instanceMarketOptions.marketType: set it to capacity-block"
                      fieldPath: ".capacityType"
                    - rule: "!(has(self.capacityType) && !self.capacityType.contains('$(') && self.capacityType.matches(r'^CAPACITY_BLOCK$') && has(self.launchTemplate) && has(self.launchTemplate.data) && !(has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.capacityReservationSpecification) && has(self.launchTemplate.data.capacityReservationSpecification.capacityReservationTarget) && has(self.launchTemplate.data.capacityReservationSpecification.capacityReservationTarget.capacityReservationId)))"
                      message: "needs launchTemplate.data.capacityReservationSpecification.capacityReservationTarget.capacityReservationId: set it to the block's ID"
                      fieldPath: ".capacityType"
                    - rule: "!(has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.instanceType) && !self.launchTemplate.data.instanceType.contains('$(') && has(self.instanceTypes))"
                      message: "cannot be set beside instanceTypes: EKS takes types from one place only, so keep one"
                      fieldPath: ".launchTemplate.data.instanceType"
                    - rule: "!(has(self.launchTemplate) && has(self.launchTemplate.data) && has(self.launchTemplate.data.instanceType) && !self.launchTemplate.data.instanceType.contains('$(') && has(self.instanceTypeSelector))"
                      message: "cannot be set beside instanceTypeSelector: EKS takes types from one place only, so keep one"
                      fieldPath: ".launchTemplate.data.instanceType"
                managementPolicies:
                  description: "What Paddock may do in AWS: `[\"*\"]` (the default), or Observe with any of Create, Update and Delete."
                  items:
                    enum:
                      - "*"
                      - Observe
                      - Create
                      - Update
                      - Delete
                      - LateInitialize
                    type: string
                  type: array
                  x-kubernetes-list-type: set
                  maxItems: 64
                  x-kubernetes-validations:
                    - rule: "!(!('*' in self) && !('Observe' in self))"
                      message: "must be [\"*\"], or Observe with any of Create, Update and Delete; to do nothing at all, set the annotation paddock.dev/paused"
                    - rule: "!('*' in self && size(self) > 1)"
                      message: "allows everything through \"*\", whatever stands beside it: keep either \"*\" or the others"
                parameters:
                  description: Values that forProvider uses as $(name).
                  items:
                    properties:
                      default:
                        description: |-
                          The value where the source does not exist; never where it could not be read, or once had a value. A missing key
                          or field counts as a missing source.
                        x-kubernetes-int-or-string: true
                        minimum: -2147483648
                        maximum: 2147483647
                      name:
                        description: The name that $(name) uses.
                        type: string
                        maxLength: 255
                        x-kubernetes-validations:
                          - rule: "!(!self.matches(r'^\\w[\\w.-]*$'))"
                            message: must be letters, digits, _, . and -, without the $( ) around it
                          - rule: "!(self.matches(r'^(aws|cluster)\\.'))"
                            message: "is kept for built-in parameters: choose another name"
                      optional:
                        description: |-
                          With no value, drops the field, element or map entry that uses it, rather than waiting. A block that needs the
                          field goes too: a taint, remoteAccess or launchTemplate.
                        type: boolean
                      transforms:
                        description: Steps applied in order to the value, or to the default.
                        items:
                          properties:
                            join:
                              description: Joins a list into text with this separator.
                              type: string
                            map:
                              additionalProperties:
                                type: string
                              description: Replaces the value, or each element of a list, by its entry in this map. A missing entry is InvalidSpec.
                              type: object
                            select:
                              description: Takes this element of a list, counting from 0.
                              format: int32
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              x-kubernetes-validations:
                                - rule: "!(self < 0)"
                                  message: must be a position in the list, counting from 0
                            split:
                              description: |-
                                Splits text into a list at this separator. Spaces around each element are removed. Empty text gives an empty
                                list.
                              type: string
                              x-kubernetes-validations:
                                - rule: "!(size(self) == 0)"
                                  message: "must be the separator, such as \",\""
                          type: object
                          x-kubernetes-validations:
                            - rule: "!(![has(self.split), has(self.join), has(self.select), has(self.map)].exists_one(set, set))"
                              message: must have exactly one of split, join, select, map
                        type: array
                        maxItems: 64
                      value:
                        description: The value, which may use earlier parameters.
                        x-kubernetes-int-or-string: true
                        minimum: -2147483648
                        maximum: 2147483647
                      valueFrom:
                        description: Where the value is read, in place of value.
                        properties:
                          cloudFormationExport:
                            description: A CloudFormation export.
                            properties:
                              name:
                                description: Its name in AWS, which may use earlier parameters.
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                            required:
                              - name
                            type: object
                          cloudFormationOutput:
                            description: An output of a CloudFormation stack.
                            properties:
                              key:
                                description: "The output's key."
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                              stack:
                                description: "The stack's name, which may use earlier parameters."
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                            required:
                              - key
                              - stack
                            type: object
                          configMapKeyRef:
                            description: A key of a ConfigMap in this namespace.
                            properties:
                              key:
                                description: The key in its data.
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                              name:
                                description: "The ConfigMap's name."
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                            required:
                              - key
                              - name
                            type: object
                          objectFieldRef:
                            description: |-
                              A field of an object of a referenceable kind, in this namespace or cluster-scoped. It may hold text, a number or
                              a list of those.
                            properties:
                              apiVersion:
                                description: "The object's group and version, such as ec2.aws.upbound.io/v1beta1."
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                              fieldPath:
                                description: The field, such as status.atProvider.id or metadata.annotations[example.org/key].
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                              kind:
                                description: "The object's kind."
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                              name:
                                description: "The object's name."
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                            required:
                              - apiVersion
                              - fieldPath
                              - kind
                              - name
                            type: object
                          ssmParameter:
                            description: "An SSM String, or a StringList as a list; never a SecureString."
                            properties:
                              name:
                                description: Its name in AWS, which may use earlier parameters.
                                type: string
                                x-kubernetes-validations:
                                  - rule: "!(size(self) == 0)"
                                    message: must not be empty
                            required:
                              - name
                            type: object
                        type: object
                        x-kubernetes-validations:
                          - rule: "!(![has(self.configMapKeyRef), has(self.objectFieldRef), has(self.cloudFormationExport), has(self.cloudFormationOutput), has(self.ssmParameter)].exists_one(set, set))"
                            message: must have exactly one of configMapKeyRef, objectFieldRef, cloudFormationExport, cloudFormationOutput, ssmParameter
                    required:
                      - name
                    type: object
                    x-kubernetes-validations:
                      - rule: "!(has(self.value) && has(self.valueFrom))"
                        message: "cannot be set beside valueFrom: keep one of the two"
                        fieldPath: ".value"
                      - rule: "!(!(has(self.value)) && !(has(self.valueFrom)) && !(has(self.default)) && !(has(self.optional)))"
                        message: "has no value: set value or valueFrom"
                  type: array
                  x-kubernetes-list-type: atomic
                  maxItems: 128
                  x-kubernetes-validations:
                    - rule: "!(self.exists(a, !self.exists_one(b, a.name == b.name)))"
                      message: "must not declare a name twice: rename or remove one of the two"
                providerConfigRef:
                  description: "The ProviderConfig whose credentials are used. Without it, the controller's own are."
                  properties:
                    name:
                      description: The name of the ProviderConfig.
                      type: string
                      x-kubernetes-validations:
                        - rule: "!(size(self) == 0)"
                          message: "must name a ProviderConfig; for none, leave providerConfigRef out"
                  required:
                    - name
                  type: object
                  x-kubernetes-map-type: atomic
                replacementPolicy:
                  description: "What a change of an immutable field does: Block (the default), CreateBeforeDelete, or CreateThenWait, which keeps both groups until the annotation paddock.dev/retire names the old one."
                  enum:
                    - Block
                    - CreateBeforeDelete
                    - CreateThenWait
                  type: string
                upgrade:
                  description: |-
                    Which upgrades happen unasked, how, and when nodes may roll. Durations are days, hours, minutes and seconds,
                    such as 14d or 1h30m.
                  properties:
                    minReleaseAge:
                      description: |-
                        How old a recommended release must be before Latest takes it, such as 72h or 3d. It counts from the last change
                        of AWS's SSM parameter. A release that AWS replaces sooner is never taken. FollowCluster waits for it too. A new
                        group, or a written version, takes the newest release whatever its age.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$'))"
                          message: must be days, hours and minutes, such as 3d or 36h
                    minVersionAge:
                      description: How long FollowCluster waits after it first sees a newer control plane, such as 7d, in which EKS can roll that back.
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$'))"
                          message: must be days, hours and minutes, such as 7d or 36h
                    release:
                      description: |-
                        Manual (the default), or Latest to follow the release that AWS recommends. A written forProvider.releaseVersion
                        beats it. It serves Amazon Linux, Bottlerocket and Windows. If EKS refuses the release, Paddock tries once
                        without it and then asks daily, or every ten minutes in a RolloutPlan.
                      enum:
                        - Manual
                        - Latest
                      type: string
                    rolloutPlan:
                      description: The RolloutPlan that says when Latest and FollowCluster take a release, and how many groups roll at once.
                      type: string
                      maxLength: 253
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$'))"
                          message: "must be the name of a RolloutPlan; for none, leave rolloutPlan out"
                    strategy:
                      description: Roll (the default) has EKS replace the nodes. BlueGreen makes a successor and drains to it, and needs drain.
                      enum:
                        - Roll
                        - BlueGreen
                      type: string
                    version:
                      description: |-
                        Manual (the default), or FollowCluster to follow the control plane. A written forProvider.version beats it. A
                        written Amazon Linux or Windows releaseVersion stalls it once the control plane moves on.
                      enum:
                        - Manual
                        - FollowCluster
                      type: string
                    windows:
                      description: When a roll or either half of a replacement may start. Without any, at any time.
                      items:
                        properties:
                          days:
                            description: The days on which the window opens. Without any, every day. It may run past midnight.
                            items:
                              enum:
                                - Mon
                                - Tue
                                - Wed
                                - Thu
                                - Fri
                                - Sat
                                - Sun
                              type: string
                            type: array
                          duration:
                            description: "How long it stays open, such as 4h or 1h30m; at most 168h. It keeps that length when the clocks change."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.matches(r'^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$'))"
                                message: must be days, hours and minutes, such as 4h, 1h30m or 2d
                              - rule: "!(self.matches(r'^(0+[dhms])+$'))"
                                message: "would never let the window open: write a time such as 4h"
                              - rule: "!(self.matches(r'^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$') && (self.contains('d') ? int(self.substring(0, self.indexOf('d'))) : 0) * 86400 + duration('0s' + self.substring(self.indexOf('d') + 1)).getSeconds() > 604800)"
                                message: must be at most a week, 7d
                          start:
                            description: "The local time at which it opens, such as \"02:00\"."
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.matches(r'^([01]\\d|2[0-3]):[0-5]\\d$'))"
                                message: "must be a time of day from \"00:00\" to \"23:59\""
                          timeZone:
                            description: An IANA time zone, such as Europe/Stockholm. The default is UTC.
                            type: string
                            maxLength: 1024
                            x-kubernetes-validations:
                              - rule: "!(!self.matches(r'^[A-Za-z][\\w+/-]*$'))"
                                message: must be the name of an IANA time zone, such as Europe/Stockholm or UTC
                        required:
                          - duration
                          - start
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                      maxItems: 64
                  type: object
              required:
                - forProvider
              type: object
              x-kubernetes-validations:
                - rule: "!(has(self.replacementPolicy) && self.replacementPolicy.matches(r'^Create') && has(self.forProvider) && has(self.forProvider.tags) && size(self.forProvider.tags) > 48)"
                  message: "must have at most 48 entries under this replacementPolicy: a successor also carries paddock.dev/replaces"
                  fieldPath: ".forProvider.tags"
                - rule: "!(has(self.upgrade) && has(self.upgrade.strategy) && self.upgrade.strategy.matches(r'^BlueGreen$') && has(self.forProvider) && has(self.forProvider.tags) && size(self.forProvider.tags) > 48)"
                  message: "must have at most 48 entries under the strategy BlueGreen: a successor also carries paddock.dev/replaces"
                  fieldPath: ".forProvider.tags"
                - rule: "!(has(self.upgrade) && has(self.upgrade.strategy) && self.upgrade.strategy.matches(r'^BlueGreen$') && !(has(self.drain)))"
                  message: "moves the pods by draining: add drain: {}"
                  fieldPath: ".upgrade.strategy"
            status:
              description: What Paddock sees and remembers. Losing it never touches a node.
              properties:
                atProvider:
                  description: The group as EKS last described it.
                  properties:
                    amiType:
                      description: The AMI type.
                      type: string
                    arn:
                      description: "The group's ARN."
                      type: string
                    capacityType:
                      description: The capacity type.
                      type: string
                    diskSize:
                      description: "The root disk's size in GiB."
                      format: int32
                      type: integer
                    health:
                      description: "The group's health."
                      properties:
                        issues:
                          description: What EKS finds wrong.
                          items:
                            description: A health issue of a group, or an error of an update.
                            properties:
                              code:
                                description: "EKS's code for it."
                                type: string
                              message:
                                description: "EKS's words."
                                type: string
                              resourceIds:
                                description: The resources concerned.
                                items:
                                  type: string
                                type: array
                            required:
                              - code
                              - message
                            type: object
                          type: array
                      type: object
                    instanceTypes:
                      description: The instance types, in order of priority.
                      items:
                        type: string
                      type: array
                    labels:
                      additionalProperties:
                        type: string
                      description: "The nodes' labels."
                      type: object
                    launchTemplate:
                      description: The launch template.
                      properties:
                        id:
                          description: "The template's ID."
                          type: string
                        name:
                          description: "The template's name."
                          type: string
                        version:
                          description: "The version's number."
                          type: string
                      type: object
                    nodeRepairConfig:
                      description: How nodes are repaired.
                      properties:
                        enabled:
                          description: Whether EKS repairs unhealthy nodes.
                          type: boolean
                        maxParallelNodesRepairedCount:
                          description: How many nodes are repaired at once.
                          format: int32
                          type: integer
                        maxParallelNodesRepairedPercentage:
                          description: What percentage is repaired at once.
                          format: int32
                          type: integer
                        maxUnhealthyNodeThresholdCount:
                          description: Repairs stop above this many unhealthy nodes.
                          format: int32
                          type: integer
                        maxUnhealthyNodeThresholdPercentage:
                          description: Repairs stop above this percentage of unhealthy nodes.
                          format: int32
                          type: integer
                        nodeRepairConfigOverrides:
                          description: Other actions and waits for particular conditions.
                          items:
                            properties:
                              minRepairWaitTimeMins:
                                description: Minutes to wait before the repair.
                                format: int32
                                type: integer
                              nodeMonitoringCondition:
                                description: The node condition.
                                type: string
                              nodeUnhealthyReason:
                                description: The reason of that condition.
                                type: string
                              repairAction:
                                description: What is done.
                                type: string
                            required:
                              - minRepairWaitTimeMins
                              - nodeMonitoringCondition
                              - nodeUnhealthyReason
                              - repairAction
                            type: object
                          type: array
                      type: object
                    nodeRoleArn:
                      description: "The nodes' role."
                      type: string
                    releaseVersion:
                      description: "The AMI release, or a custom image's ID."
                      type: string
                    remoteAccess:
                      description: SSH access.
                      properties:
                        ec2SshKey:
                          description: The EC2 key pair.
                          type: string
                        sourceSecurityGroupIds:
                          description: The security groups from which SSH is allowed.
                          items:
                            type: string
                          type: array
                      type: object
                    resources:
                      description: What EKS made for the group.
                      properties:
                        autoScalingGroups:
                          description: The names of the Auto Scaling groups.
                          items:
                            type: string
                          type: array
                        remoteAccessSecurityGroup:
                          description: The security group that allows SSH.
                          type: string
                      type: object
                    scalingConfig:
                      description: The size and its bounds.
                      properties:
                        desiredSize:
                          description: The number of nodes.
                          format: int32
                          type: integer
                        maxSize:
                          description: The most nodes.
                          format: int32
                          type: integer
                        minSize:
                          description: The fewest nodes.
                          format: int32
                          type: integer
                      type: object
                    status:
                      description: "EKS's state of the group, such as ACTIVE."
                      type: string
                    subnetIds:
                      description: "The nodes' subnets."
                      items:
                        type: string
                      type: array
                    tags:
                      additionalProperties:
                        type: string
                      description: "The group's tags."
                      type: object
                    taints:
                      description: "The nodes' taints."
                      items:
                        properties:
                          effect:
                            description: "The taint's effect, as EKS spells it."
                            type: string
                          key:
                            description: "The taint's key."
                            type: string
                          value:
                            description: "The taint's value."
                            type: string
                        required:
                          - effect
                          - key
                        type: object
                      type: array
                    updateConfig:
                      description: How nodes are rolled.
                      properties:
                        maxUnavailable:
                          description: How many nodes may be unavailable at once.
                          format: int32
                          type: integer
                        maxUnavailablePercentage:
                          description: What percentage may be unavailable at once.
                          format: int32
                          type: integer
                        updateStrategy:
                          description: The order of launching and terminating.
                          type: string
                      type: object
                    version:
                      description: The Kubernetes version.
                      type: string
                    warmPoolConfig:
                      description: The warm pool.
                      properties:
                        enabled:
                          description: Whether the group has a warm pool.
                          type: boolean
                        maxGroupPreparedCapacity:
                          description: The most instances in the pool and the group together.
                          format: int32
                          type: integer
                        minSize:
                          description: The fewest instances in the pool.
                          format: int32
                          type: integer
                        poolState:
                          description: "The state of the pool's instances."
                          type: string
                        reuseOnScaleIn:
                          description: Whether instances return to the pool on scale-in.
                          type: boolean
                      type: object
                  required:
                    - arn
                    - status
                  type: object
                conditions:
                  description: Ready, Synced, and Reconciling or Stalled.
                  items:
                    description: Condition contains details for one aspect of the current state of this API Resource.
                    properties:
                      lastTransitionTime:
                        description: lastTransitionTime is the last time the condition transitioned from one status to another. This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                        format: date-time
                        type: string
                      message:
                        description: message is a human readable message indicating details about the transition. This may be an empty string.
                        type: string
                      observedGeneration:
                        description: observedGeneration represents the .metadata.generation that the condition was set based upon. For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date with respect to the current state of the instance.
                        format: int64
                        type: integer
                      reason:
                        description: "reason contains a programmatic identifier indicating the reason for the condition's last transition. Producers of specific condition types may define expected values and meanings for this field, and whether the values are considered a guaranteed API. The value should be a CamelCase string. This field may not be empty."
                        type: string
                      status:
                        description: status of the condition, one of True, False, Unknown.
                        type: string
                      type:
                        description: type of condition in CamelCase or in foo.example.com/CamelCase.
                        type: string
                    required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                    type: object
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                drain:
                  description: The drain that is under way.
                  properties:
                    blockedBy:
                      description: The first ten pods that the drain waits for.
                      items:
                        properties:
                          pod:
                            description: The pod, as namespace/name.
                            type: string
                          reason:
                            description: What keeps it on its node.
                            type: string
                        required:
                          - pod
                          - reason
                        type: object
                      type: array
                    drained:
                      description: How many of them are empty.
                      format: int32
                      minimum: 0
                      type: integer
                    group:
                      description: The group whose nodes are being emptied.
                      type: string
                    nodes:
                      description: How many nodes are to go.
                      format: int32
                      minimum: 0
                      type: integer
                    pods:
                      description: How many pods have still to leave them.
                      format: int32
                      minimum: 0
                      type: integer
                    soakUntil:
                      description: When the soak ends.
                      type: string
                  required:
                    - drained
                    - group
                    - nodes
                    - pods
                  type: object
                externalName:
                  description: The external ID, cluster-name:nodegroup-name.
                  type: string
                handover:
                  description: Who takes over the groups of an object that is being deleted.
                  properties:
                    groups:
                      description: What is offered.
                      items:
                        properties:
                          arn:
                            description: Its ARN.
                            type: string
                          name:
                            description: "The group's name."
                            type: string
                          template:
                            description: Whether Paddock Made or Adopted the launch template that the group runs, where that goes with it.
                            enum:
                              - Made
                              - Adopted
                            type: string
                        required:
                          - arn
                          - name
                        type: object
                      type: array
                    heir:
                      description: The name of the NodeGroup that takes over, in this namespace.
                      type: string
                    heirUid:
                      description: Its UID. A later object of that name takes nothing.
                      type: string
                    phase:
                      description: Preparing, Offered once the heir may take the groups, or Moving once it has taken one.
                      enum:
                        - Preparing
                        - Offered
                        - Moving
                      type: string
                  required:
                    - heir
                    - phase
                  type: object
                history:
                  description: The last five versions, releases and template versions with their outcomes, newest first.
                  items:
                    description: Something that the group has run, or was to run.
                    properties:
                      amiType:
                        description: The AMI type.
                        type: string
                      at:
                        description: When that happened, or was first seen.
                        type: string
                      outcome:
                        description: Initial for what the group was made or found with, Succeeded, Failed, or RolledBack.
                        enum:
                          - Initial
                          - Succeeded
                          - Failed
                          - RolledBack
                        type: string
                      releaseVersion:
                        description: The AMI release.
                        type: string
                      templateVersion:
                        description: The version of the launch template.
                        type: string
                      version:
                        description: The Kubernetes version.
                        type: string
                    required:
                      - at
                      - outcome
                    type: object
                  type: array
                identity:
                  description: Where the group is. Recorded before it is created, and used for every later call.
                  properties:
                    account:
                      description: The AWS account.
                      type: string
                    arn:
                      description: "The group's ARN, once it exists and is this object's."
                      type: string
                    assumeRole:
                      description: The role that the controller assumes to get there.
                      properties:
                        externalId:
                          description: "The external ID that the role's trust policy asks for."
                          type: string
                        roleArn:
                          description: "The role's ARN."
                          type: string
                      required:
                        - roleArn
                      type: object
                    baseName:
                      description: The name that the spec asked for, where a replacement has added a suffix to it.
                      type: string
                    clusterName:
                      description: "The cluster's name."
                      type: string
                    nodeGroupName:
                      description: "The group's name."
                      type: string
                    region:
                      description: The AWS region.
                      type: string
                  required:
                    - account
                    - clusterName
                    - nodeGroupName
                    - region
                  type: object
                memory:
                  description: "The controller's own notes."
                  properties:
                    adoptedTemplate:
                      description: The launch template that Paddock has adopted, and never deletes.
                      properties:
                        hash:
                          description: The hash of that content.
                          type: string
                        id:
                          description: Its ID, once it exists.
                          type: string
                        kept:
                          description: Versions that a failed roll may have left on some nodes, and that are not deleted.
                          items:
                            format: int64
                            type: integer
                          type: array
                        name:
                          description: "The template's name, recorded before it is created."
                          type: string
                        outdated:
                          description: The settings that the version has otherwise than a new one would, since an earlier release made it.
                          items:
                            type: string
                          type: array
                        pruned:
                          description: Whether older versions have been deleted.
                          type: boolean
                        unclaimed:
                          description: "It lacks this object's owner tag."
                          type: boolean
                        untagged:
                          description: AWS refused to put data.tags on the template itself.
                          type: boolean
                        version:
                          description: The version that holds the wanted content.
                          format: int64
                          type: integer
                      required:
                        - name
                      type: object
                    applied:
                      description: The keys that Paddock set, which alone it may remove.
                      properties:
                        autoScalingGroupTags:
                          description: Auto Scaling group tag keys.
                          items:
                            type: string
                          type: array
                        labels:
                          description: Label keys.
                          items:
                            type: string
                          type: array
                        tags:
                          description: Tag keys.
                          items:
                            type: string
                          type: array
                        taints:
                          description: Taints, as key:effect.
                          items:
                            type: string
                          type: array
                      type: object
                    approval:
                      description: What paddock.dev/retire approves.
                      properties:
                        arn:
                          description: The group that it named when it was first seen. Without one, it approves nothing.
                          type: string
                        value:
                          description: "The annotation's value."
                          type: string
                      required:
                        - value
                      type: object
                    attempts:
                      additionalProperties:
                        description: A write to AWS, recorded before it is sent.
                        properties:
                          at:
                            description: When it reached that state.
                            type: string
                          committed:
                            description: An earlier send of this request took effect, or may have.
                            type: boolean
                          count:
                            description: How often this request was tried without success.
                            format: int32
                            type: integer
                          deferrals:
                            description: How often in a row AWS put it off.
                            format: int32
                            type: integer
                          group:
                            description: The name of the group that it was for.
                            type: string
                          hasFailed:
                            description: EKS has failed to carry this request out, and no later try has succeeded.
                            type: boolean
                          hash:
                            description: A hash of the request.
                            type: string
                          message:
                            description: What AWS said against it.
                            type: string
                          repeats:
                            description: How often in a row it succeeded and was undone by something else.
                            format: int32
                            type: integer
                          size:
                            description: "The spec's desiredSize, where the request carried it."
                            format: int32
                            type: integer
                          specHash:
                            description: For a create, a hash of the spec that it came from.
                            type: string
                          state:
                            description: How far it got.
                            enum:
                              - Sent
                              - Accepted
                              - Deferred
                              - Denied
                              - Rejected
                              - Failed
                              - Succeeded
                              - Confirmed
                              - Lifted
                            type: string
                          token:
                            description: The idempotency token.
                            type: string
                          unhealthy:
                            description: "It was refused for the group's health."
                            type: boolean
                          updateId:
                            description: The ID of the EKS update that it started.
                            type: string
                        required:
                          - at
                          - count
                          - group
                          - hash
                          - state
                          - token
                        type: object
                      description: The last attempt at each kind of write to each group.
                      type: object
                    awaitedName:
                      description: The nodeGroupName that the spec asks for, while no group of this object has it.
                      type: string
                    deletedAt:
                      description: When the controller first saw that the object is being deleted.
                      type: string
                    desiredSize:
                      description: "The last desiredSize that was acted on; -1 where the spec had none."
                      format: int32
                      type: integer
                    drain:
                      description: How far a drain has come, beyond what the nodes say.
                      properties:
                        cause:
                          description: Why the target in the tag was rejected.
                          type: string
                        clock:
                          description: What drain.timeout is measured by.
                          properties:
                            of:
                              description: The drain and the batch that it times.
                              type: string
                            since:
                              description: When it started, moved on by each time that it stood still.
                              type: string
                            stoppedAt:
                              description: Since when it stands still.
                              type: string
                          required:
                            - of
                            - since
                          type: object
                        emptiedAt:
                          description: When the old group was first seen empty, which starts the soak.
                          type: string
                        explained:
                          description: The ID of the failed roll whose pods have been looked up.
                          type: string
                        leavingSince:
                          description: Since when an object that is orphaned has.
                          type: string
                        liftingSince:
                          description: Since when a drain that is skipped has tried to lift its marks.
                          type: string
                        marked:
                          description: "The group's nodes may carry marks from the drain of the group that it replaced."
                          type: boolean
                        podsAhead:
                          description: The pods on the nodes of later batches, when they were last counted.
                          format: int32
                          minimum: 0
                          type: integer
                        refused:
                          description: "The evictions that were last refused, in the API server's words."
                          items:
                            properties:
                              pod:
                                description: The pod, as namespace/name.
                                type: string
                              reason:
                                description: What keeps it on its node.
                                type: string
                            required:
                              - pod
                              - reason
                            type: object
                          type: array
                        regrowths:
                          description: How often something has grown the group during that shrink.
                          format: int32
                          minimum: 0
                          type: integer
                        retry:
                          description: A person has asked for another try at that target.
                          type: boolean
                        rollBack:
                          description: What paddock.dev/roll-back names.
                          properties:
                            arn:
                              description: The group that it named when it was first seen. Without one, it approves nothing.
                              type: string
                            value:
                              description: "The annotation's value."
                              type: string
                          required:
                            - value
                          type: object
                        size:
                          description: "The group's size when its shrink last looked."
                          format: int32
                          type: integer
                        skip:
                          description: What paddock.dev/skip-drain names.
                          properties:
                            arn:
                              description: The group that it named when it was first seen. Without one, it approves nothing.
                              type: string
                            value:
                              description: "The annotation's value."
                              type: string
                          required:
                            - value
                          type: object
                        skipping:
                          description: The drain that this annotation has begun to stand in for, and with which it ends.
                          type: string
                        tag:
                          description: "The latest value of the tag paddock.dev/drain on the group's Auto Scaling group."
                          type: string
                        unread:
                          description: Status cannot vouch for that value, so the tag must be read.
                          type: boolean
                        unreadSince:
                          description: Since when it could not be read.
                          type: string
                      type: object
                    inheritedTemplates:
                      description: "The IDs of launch templates that came with a handover, and so carry an earlier owner's tag."
                      items:
                        type: string
                      type: array
                    released:
                      description: The ARNs of groups that were let go because their tags named another owner.
                      items:
                        type: string
                      type: array
                    remake:
                      description: The settings of a failed group that is being made again, from which the new one inherits.
                      properties:
                        amiType:
                          description: The AMI type.
                          type: string
                        capacityType:
                          description: The capacity type.
                          type: string
                        diskSize:
                          description: "The root disk's size in GiB."
                          format: int32
                          type: integer
                        instanceTypes:
                          description: The instance types, in order of priority.
                          items:
                            type: string
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          description: "The nodes' labels."
                          type: object
                        launchTemplate:
                          description: The launch template.
                          properties:
                            id:
                              description: "The template's ID."
                              type: string
                            name:
                              description: "The template's name."
                              type: string
                            version:
                              description: "The version's number."
                              type: string
                          type: object
                        nodeRepairConfig:
                          description: How nodes are repaired.
                          properties:
                            enabled:
                              description: Whether EKS repairs unhealthy nodes.
                              type: boolean
                            maxParallelNodesRepairedCount:
                              description: How many nodes are repaired at once.
                              format: int32
                              type: integer
                            maxParallelNodesRepairedPercentage:
                              description: What percentage is repaired at once.
                              format: int32
                              type: integer
                            maxUnhealthyNodeThresholdCount:
                              description: Repairs stop above this many unhealthy nodes.
                              format: int32
                              type: integer
                            maxUnhealthyNodeThresholdPercentage:
                              description: Repairs stop above this percentage of unhealthy nodes.
                              format: int32
                              type: integer
                            nodeRepairConfigOverrides:
                              description: Other actions and waits for particular conditions.
                              items:
                                properties:
                                  minRepairWaitTimeMins:
                                    description: Minutes to wait before the repair.
                                    format: int32
                                    type: integer
                                  nodeMonitoringCondition:
                                    description: The node condition.
                                    type: string
                                  nodeUnhealthyReason:
                                    description: The reason of that condition.
                                    type: string
                                  repairAction:
                                    description: What is done.
                                    type: string
                                required:
                                  - minRepairWaitTimeMins
                                  - nodeMonitoringCondition
                                  - nodeUnhealthyReason
                                  - repairAction
                                type: object
                              type: array
                          type: object
                        nodeRoleArn:
                          description: "The nodes' role."
                          type: string
                        releaseVersion:
                          description: "The AMI release, or a custom image's ID."
                          type: string
                        remoteAccess:
                          description: SSH access.
                          properties:
                            ec2SshKey:
                              description: The EC2 key pair.
                              type: string
                            sourceSecurityGroupIds:
                              description: The security groups from which SSH is allowed.
                              items:
                                type: string
                              type: array
                          type: object
                        scalingConfig:
                          description: The size and its bounds.
                          properties:
                            desiredSize:
                              description: The number of nodes.
                              format: int32
                              type: integer
                            maxSize:
                              description: The most nodes.
                              format: int32
                              type: integer
                            minSize:
                              description: The fewest nodes.
                              format: int32
                              type: integer
                          type: object
                        subnetIds:
                          description: "The nodes' subnets."
                          items:
                            type: string
                          type: array
                        tags:
                          additionalProperties:
                            type: string
                          description: "The group's tags."
                          type: object
                        taints:
                          description: "The nodes' taints."
                          items:
                            properties:
                              effect:
                                description: "The taint's effect, as EKS spells it."
                                type: string
                              key:
                                description: "The taint's key."
                                type: string
                              value:
                                description: "The taint's value."
                                type: string
                            required:
                              - effect
                              - key
                            type: object
                          type: array
                        updateConfig:
                          description: How nodes are rolled.
                          properties:
                            maxUnavailable:
                              description: How many nodes may be unavailable at once.
                              format: int32
                              type: integer
                            maxUnavailablePercentage:
                              description: What percentage may be unavailable at once.
                              format: int32
                              type: integer
                            updateStrategy:
                              description: The order of launching and terminating.
                              type: string
                          type: object
                        version:
                          description: The Kubernetes version.
                          type: string
                        warmPoolConfig:
                          description: The warm pool.
                          properties:
                            enabled:
                              description: Whether the group has a warm pool.
                              type: boolean
                            maxGroupPreparedCapacity:
                              description: The most instances in the pool and the group together.
                              format: int32
                              type: integer
                            minSize:
                              description: The fewest instances in the pool.
                              format: int32
                              type: integer
                            poolState:
                              description: "The state of the pool's instances."
                              type: string
                            reuseOnScaleIn:
                              description: Whether instances return to the pool on scale-in.
                              type: boolean
                          type: object
                      type: object
                    requestedAt:
                      description: The last value of paddock.dev/reconcile-requested-at that was handled.
                      type: string
                    revision:
                      description: The layout of these notes. The first release wrote none.
                      format: int32
                      type: integer
                    takingOver:
                      description: The names of the groups that are being taken over from an object that is being deleted.
                      items:
                        type: string
                      type: array
                    template:
                      description: The launch template that Paddock owns.
                      properties:
                        hash:
                          description: The hash of that content.
                          type: string
                        id:
                          description: Its ID, once it exists.
                          type: string
                        kept:
                          description: Versions that a failed roll may have left on some nodes, and that are not deleted.
                          items:
                            format: int64
                            type: integer
                          type: array
                        name:
                          description: "The template's name, recorded before it is created."
                          type: string
                        outdated:
                          description: The settings that the version has otherwise than a new one would, since an earlier release made it.
                          items:
                            type: string
                          type: array
                        pruned:
                          description: Whether older versions have been deleted.
                          type: boolean
                        unclaimed:
                          description: "It lacks this object's owner tag."
                          type: boolean
                        untagged:
                          description: AWS refused to put data.tags on the template itself.
                          type: boolean
                        version:
                          description: The version that holds the wanted content.
                          format: int64
                          type: integer
                      required:
                        - name
                      type: object
                    templateName:
                      description: "The name of the launch template that Paddock makes, where it is not the one that follows from the object's name."
                      type: string
                    templateSharedWith:
                      description: "The ARNs of others' groups that use Paddock's launch template, of which nothing is then deleted."
                      items:
                        type: string
                      type: array
                    uid:
                      description: The object that these notes were made for. A backup tool restores them to another.
                      type: string
                    unadoptedSuccessor:
                      description: A successor that is to be adopted along with its group.
                      type: string
                    uncountedSince:
                      description: "Since when the group's instances could not be counted."
                      type: string
                    unfinishedRoll:
                      description: The ID of a roll that failed and was then undone, which may have left some of its nodes.
                      type: string
                    upgrade:
                      description: What the upgrade policies must not forget.
                      properties:
                        cluster:
                          description: "The control plane's newer version, and when it was first seen. minVersionAge counts from then."
                          properties:
                            since:
                              description: When it was first seen.
                              type: string
                            version:
                              description: The version.
                              type: string
                          required:
                            - since
                            - version
                          type: object
                        lowered:
                          description: What someone has lowered the group from.
                          properties:
                            release:
                              description: Nor to this release of its present version, or an older one.
                              type: string
                            until:
                              description: Where a lowering is only suspected, when the control plane can no longer be rolled back.
                              type: string
                            version:
                              description: No policy raises the group to this version.
                              type: string
                          type: object
                        refused:
                          description: A release that EKS has refused.
                          properties:
                            at:
                              description: When it was last refused.
                              type: string
                            release:
                              description: The release.
                              type: string
                            triedWithout:
                              description: The one try without it has been made.
                              type: boolean
                          required:
                            - at
                            - release
                          type: object
                        ripening:
                          description: The releases that have waited out minReleaseAge or are waiting, which AWS may since have followed with others.
                          items:
                            description: An AMI type and a minor version, whose releases follow one another.
                            properties:
                              amiType:
                                description: The AMI type.
                                type: string
                              keepsRelease:
                                description: It runs this version, and keeps its release, since upgrade.release is Manual.
                                type: boolean
                              recommended:
                                description: "In the first stage: the release that the group would take with no plan."
                                properties:
                                  release:
                                    description: The release, such as 1.33.5-20261201.
                                    type: string
                                  since:
                                    description: When AWS published it or, where that is not known, when it was first seen. minReleaseAge counts from then.
                                    type: string
                                required:
                                  - release
                                  - since
                                type: object
                              version:
                                description: The Kubernetes version.
                                type: string
                            required:
                              - amiType
                              - version
                            type: object
                          type: array
                        unread:
                          description: "status.history has to be filled in from EKS's list of updates."
                          enum:
                            - New
                            - Lost
                          type: string
                      type: object
                  type: object
                nextWindow:
                  description: When the next maintenance window opens, while a change waits for it.
                  type: string
                observedGeneration:
                  description: "The generation that this status describes; -1 until the controller has seen the object."
                  format: int64
                  type: integer
                pendingChanges:
                  description: What differs between the spec and AWS, and what changing it does to nodes.
                  items:
                    description: One difference between the spec and AWS.
                    properties:
                      effect:
                        description: What the change does to nodes.
                        enum:
                          - InPlace
                          - RemovesNodes
                          - RollsNodes
                          - Replaces
                        type: string
                      field:
                        description: The field, as a path below forProvider.
                        type: string
                      from:
                        description: The present value, if there is one.
                        type: string
                      to:
                        description: The wanted value, if there is one.
                        type: string
                    required:
                      - effect
                      - field
                    type: object
                  type: array
                resolved:
                  description: What references and parameters resolved to, and from where.
                  properties:
                    clusterName:
                      description: "The cluster's name."
                      type: string
                    instanceTypes:
                      description: What instanceTypeSelector chose.
                      items:
                        type: string
                      type: array
                    launchTemplateId:
                      description: The referenced launch template.
                      type: string
                    nodeRoleArn:
                      description: "The nodes' role."
                      type: string
                    parameters:
                      description: What each parameter resolved to.
                      items:
                        properties:
                          from:
                            description: Where the value is read.
                            type: string
                          name:
                            description: "The parameter's name."
                            type: string
                          state:
                            description: "Resolved; Defaulted, where the source does not exist; Unconfirmed, where a default may not change the live group; Redirected, where the name or the source is new and a default may not disturb a node; or Waiting for a first value."
                            enum:
                              - Resolved
                              - Defaulted
                              - Unconfirmed
                              - Redirected
                              - Waiting
                            type: string
                          value:
                            description: "Its last known value, cut to 256 characters; a list is shown with commas. Left out where only user data uses it."
                            type: string
                        required:
                          - from
                          - name
                        type: object
                      type: array
                    pinned:
                      description: Whether these values are those of a group that exists. Until then they are resolved afresh.
                      type: boolean
                    pins:
                      additionalProperties:
                        properties:
                          hashes:
                            description: "The hashes of the last few refs and selectors that gave the group's value."
                            items:
                              type: string
                            type: array
                          values:
                            description: "That value, where EKS's description of the group does not show it."
                            items:
                              type: string
                            type: array
                        required:
                          - hashes
                        type: object
                      description: The refs and selectors that the live group stands for, by field.
                      type: object
                    securityGroupIds:
                      description: The security groups of launchTemplate.data.
                      items:
                        type: string
                      type: array
                    sourceSecurityGroupIds:
                      description: The security groups from which SSH is allowed.
                      items:
                        type: string
                      type: array
                    sources:
                      additionalProperties:
                        properties:
                          from:
                            description: The objects that gave the value.
                            items:
                              type: string
                            type: array
                          hash:
                            description: A hash of the ref or selector. The value stays pinned while it is the same.
                            type: string
                          pending:
                            description: The value is to be taken from the live group, and could not be read yet.
                            type: boolean
                        required:
                          - hash
                        type: object
                      description: Where each referenced value came from, by field.
                      type: object
                    subnetIds:
                      description: "The nodes' subnets."
                      items:
                        type: string
                      type: array
                  type: object
                rollout:
                  description: |-
                    The group's place among those of its cluster that roll nodes. A group holds a turn while it rolls, waits to
                    retry a roll, or works on a replacement. It holds none while it soaks or waits for a person.
                  properties:
                    since:
                      description: Since when. Waiting groups are served in this order.
                      type: string
                    state:
                      description: Waiting for its turn, Rolling, Retrying after a failure, or Stalled.
                      enum:
                        - Waiting
                        - Rolling
                        - Retrying
                        - Stalled
                      type: string
                  required:
                    - since
                    - state
                  type: object
                stage:
                  description: What the group tells its RolloutPlan.
                  properties:
                    activity:
                      description: Rolling or Failed, while it counts against maxConcurrent.
                      enum:
                        - Rolling
                        - Failed
                      type: string
                    follows:
                      description: "The AMI types and versions that the group's policies follow."
                      items:
                        description: An AMI type and a minor version, whose releases follow one another.
                        properties:
                          amiType:
                            description: The AMI type.
                            type: string
                          keepsRelease:
                            description: It runs this version, and keeps its release, since upgrade.release is Manual.
                            type: boolean
                          recommended:
                            description: "In the first stage: the release that the group would take with no plan."
                            properties:
                              release:
                                description: The release, such as 1.33.5-20261201.
                                type: string
                              since:
                                description: When AWS published it or, where that is not known, when it was first seen. minReleaseAge counts from then.
                                type: string
                            required:
                              - release
                              - since
                            type: object
                          version:
                            description: The Kubernetes version.
                            type: string
                        required:
                          - amiType
                          - version
                        type: object
                      type: array
                    hadNodes:
                      description: It has had nodes since then.
                      type: boolean
                    healthySince:
                      description: Since when it has run its release and been healthy.
                      type: string
                    leaves:
                      description: What it runs while its spec writes something lower, or what its successor was lowered from. That stops the release at once.
                      properties:
                        amiType:
                          description: The AMI type.
                          type: string
                        at:
                          description: When that happened, or was first seen.
                          type: string
                        outcome:
                          description: Initial for what the group was made or found with, Succeeded, Failed, or RolledBack.
                          enum:
                            - Initial
                            - Succeeded
                            - Failed
                            - RolledBack
                          type: string
                        releaseVersion:
                          description: The AMI release.
                          type: string
                        templateVersion:
                          description: The version of the launch template.
                          type: string
                        version:
                          description: The Kubernetes version.
                          type: string
                      required:
                        - at
                        - outcome
                      type: object
                    name:
                      description: The stage, if one selects the group.
                      type: string
                    plan:
                      description: The RolloutPlan.
                      type: string
                    soaked:
                      description: "It was seen healthy after the stage's soak had passed."
                      type: boolean
                    stale:
                      description: The last pass could not look at the group, so the rest may be out of date.
                      type: boolean
                    ticket:
                      description: When it asked for a place under maxConcurrent. It is dropped when the place is no longer needed.
                      type: string
                  type: object
                successor:
                  description: The group that is replacing this one.
                  properties:
                    atProvider:
                      description: The successor as EKS last described it.
                      properties:
                        amiType:
                          description: The AMI type.
                          type: string
                        arn:
                          description: "The group's ARN."
                          type: string
                        capacityType:
                          description: The capacity type.
                          type: string
                        diskSize:
                          description: "The root disk's size in GiB."
                          format: int32
                          type: integer
                        health:
                          description: "The group's health."
                          properties:
                            issues:
                              description: What EKS finds wrong.
                              items:
                                description: A health issue of a group, or an error of an update.
                                properties:
                                  code:
                                    description: "EKS's code for it."
                                    type: string
                                  message:
                                    description: "EKS's words."
                                    type: string
                                  resourceIds:
                                    description: The resources concerned.
                                    items:
                                      type: string
                                    type: array
                                required:
                                  - code
                                  - message
                                type: object
                              type: array
                          type: object
                        instanceTypes:
                          description: The instance types, in order of priority.
                          items:
                            type: string
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          description: "The nodes' labels."
                          type: object
                        launchTemplate:
                          description: The launch template.
                          properties:
                            id:
                              description: "The template's ID."
                              type: string
                            name:
                              description: "The template's name."
                              type: string
                            version:
                              description: "The version's number."
                              type: string
                          type: object
                        nodeRepairConfig:
                          description: How nodes are repaired.
                          properties:
                            enabled:
                              description: Whether EKS repairs unhealthy nodes.
                              type: boolean
                            maxParallelNodesRepairedCount:
                              description: How many nodes are repaired at once.
                              format: int32
                              type: integer
                            maxParallelNodesRepairedPercentage:
                              description: What percentage is repaired at once.
                              format: int32
                              type: integer
                            maxUnhealthyNodeThresholdCount:
                              description: Repairs stop above this many unhealthy nodes.
                              format: int32
                              type: integer
                            maxUnhealthyNodeThresholdPercentage:
                              description: Repairs stop above this percentage of unhealthy nodes.
                              format: int32
                              type: integer
                            nodeRepairConfigOverrides:
                              description: Other actions and waits for particular conditions.
                              items:
                                properties:
                                  minRepairWaitTimeMins:
                                    description: Minutes to wait before the repair.
                                    format: int32
                                    type: integer
                                  nodeMonitoringCondition:
                                    description: The node condition.
                                    type: string
                                  nodeUnhealthyReason:
                                    description: The reason of that condition.
                                    type: string
                                  repairAction:
                                    description: What is done.
                                    type: string
                                required:
                                  - minRepairWaitTimeMins
                                  - nodeMonitoringCondition
                                  - nodeUnhealthyReason
                                  - repairAction
                                type: object
                              type: array
                          type: object
                        nodeRoleArn:
                          description: "The nodes' role."
                          type: string
                        releaseVersion:
                          description: "The AMI release, or a custom image's ID."
                          type: string
                        remoteAccess:
                          description: SSH access.
                          properties:
                            ec2SshKey:
                              description: The EC2 key pair.
                              type: string
                            sourceSecurityGroupIds:
                              description: The security groups from which SSH is allowed.
                              items:
                                type: string
                              type: array
                          type: object
                        resources:
                          description: What EKS made for the group.
                          properties:
                            autoScalingGroups:
                              description: The names of the Auto Scaling groups.
                              items:
                                type: string
                              type: array
                            remoteAccessSecurityGroup:
                              description: The security group that allows SSH.
                              type: string
                          type: object
                        scalingConfig:
                          description: The size and its bounds.
                          properties:
                            desiredSize:
                              description: The number of nodes.
                              format: int32
                              type: integer
                            maxSize:
                              description: The most nodes.
                              format: int32
                              type: integer
                            minSize:
                              description: The fewest nodes.
                              format: int32
                              type: integer
                          type: object
                        status:
                          description: "EKS's state of the group, such as ACTIVE."
                          type: string
                        subnetIds:
                          description: "The nodes' subnets."
                          items:
                            type: string
                          type: array
                        tags:
                          additionalProperties:
                            type: string
                          description: "The group's tags."
                          type: object
                        taints:
                          description: "The nodes' taints."
                          items:
                            properties:
                              effect:
                                description: "The taint's effect, as EKS spells it."
                                type: string
                              key:
                                description: "The taint's key."
                                type: string
                              value:
                                description: "The taint's value."
                                type: string
                            required:
                              - effect
                              - key
                            type: object
                          type: array
                        updateConfig:
                          description: How nodes are rolled.
                          properties:
                            maxUnavailable:
                              description: How many nodes may be unavailable at once.
                              format: int32
                              type: integer
                            maxUnavailablePercentage:
                              description: What percentage may be unavailable at once.
                              format: int32
                              type: integer
                            updateStrategy:
                              description: The order of launching and terminating.
                              type: string
                          type: object
                        version:
                          description: The Kubernetes version.
                          type: string
                        warmPoolConfig:
                          description: The warm pool.
                          properties:
                            enabled:
                              description: Whether the group has a warm pool.
                              type: boolean
                            maxGroupPreparedCapacity:
                              description: The most instances in the pool and the group together.
                              format: int32
                              type: integer
                            minSize:
                              description: The fewest instances in the pool.
                              format: int32
                              type: integer
                            poolState:
                              description: "The state of the pool's instances."
                              type: string
                            reuseOnScaleIn:
                              description: Whether instances return to the pool on scale-in.
                              type: boolean
                          type: object
                      required:
                        - arn
                        - status
                      type: object
                    baseName:
                      description: The name that the spec asked for, where this one has a suffix.
                      type: string
                    loweredFrom:
                      description: What it ran until someone lowered it. That stops the release, and no policy raises it again once it has taken over.
                      properties:
                        amiType:
                          description: The AMI type.
                          type: string
                        at:
                          description: When that happened, or was first seen.
                          type: string
                        outcome:
                          description: Initial for what the group was made or found with, Succeeded, Failed, or RolledBack.
                          enum:
                            - Initial
                            - Succeeded
                            - Failed
                            - RolledBack
                          type: string
                        releaseVersion:
                          description: The AMI release.
                          type: string
                        templateVersion:
                          description: The version of the launch template.
                          type: string
                        version:
                          description: The Kubernetes version.
                          type: string
                      required:
                        - at
                        - outcome
                      type: object
                    name:
                      description: Its name, recorded before it is created.
                      type: string
                    oldSize:
                      description: The size of the old group when the successor was made.
                      format: int32
                      type: integer
                    phase:
                      description: Creating, Verifying, Draining, Soaking, WaitingForApproval, Retiring or Abandoning.
                      enum:
                        - Creating
                        - Verifying
                        - Draining
                        - Soaking
                        - WaitingForApproval
                        - Retiring
                        - Abandoning
                      type: string
                    retiring:
                      description: "The old group's delete has been sent and not refused, so the replacement finishes whatever the spec says."
                      type: boolean
                    writtenSize:
                      description: "The last desiredSize that was acted on for the successor; -1 where the spec had none."
                      format: int32
                      type: integer
                  required:
                    - name
                  type: object
                summary:
                  description: "What `kubectl get` shows: why the group is not synced or, if it is, its health issues."
                  properties:
                    message:
                      description: The words that go with it.
                      type: string
                    reason:
                      description: The reason of Synced or, for a synced group that is degraded, the code of its first health issue.
                      type: string
                  required:
                    - message
                    - reason
                  type: object
                update:
                  description: The EKS update that is running, or that failed last.
                  properties:
                    errors:
                      description: Why it failed.
                      items:
                        description: A health issue of a group, or an error of an update.
                        properties:
                          code:
                            description: "EKS's code for it."
                            type: string
                          message:
                            description: "EKS's words."
                            type: string
                          resourceIds:
                            description: The resources concerned.
                            items:
                              type: string
                            type: array
                        required:
                          - code
                          - message
                        type: object
                      type: array
                    id:
                      description: "The update's ID."
                      type: string
                    status:
                      description: InProgress, Successful, Failed or Cancelled.
                      type: string
                    type:
                      description: ConfigUpdate or VersionUpdate.
                      type: string
                  required:
                    - id
                    - status
                    - type
                  type: object
                upgrade:
                  description: How far the group is behind its control plane and the newest release. What the role may not read is absent.
                  properties:
                    behindSince:
                      description: |-
                        Since when the group is known to lack one of the two. Absent while it has both. It counts from when AWS
                        published the release, or Paddock first saw the version. A roll starts it again.
                      type: string
                    clusterVersion:
                      description: The version of the control plane.
                      type: string
                    latestRelease:
                      description: "The release that AWS recommends for the group's AMI type and version."
                      type: string
                    nextAt:
                      description: When the wait for an age, a soak, a window or a freeze ends.
                      type: string
                  type: object
                warnings:
                  description: "What nobody refuses, and yet may not do what the spec's author meant."
                  items:
                    type: string
                  type: array
              type: object
              default:
                observedGeneration: -1
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
