apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolloutplans.eks.paddock.dev
spec:
  group: eks.paddock.dev
  names:
    kind: RolloutPlan
    plural: rolloutplans
    singular: rolloutplan
  scope: Cluster
  versions:
    - additionalPrinterColumns:
        - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
          name: Ready
          type: string
        - jsonPath: ".status.summary.offered"
          name: Offered
          type: string
        - jsonPath: ".status.summary.current"
          name: Current
          type: string
        - jsonPath: ".status.summary.rolling"
          name: Rolling
          type: string
        - jsonPath: ".status.summary.failed"
          name: Failed
          type: string
        - jsonPath: ".metadata.creationTimestamp"
          name: Age
          type: date
        - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
          name: Message
          priority: 1
          type: string
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: Promotes AMI releases and Kubernetes versions from stage to stage. A NodeGroup joins it with upgrade.rolloutPlan.
          properties:
            spec:
              description: The stages, in order, and the releases that none may take.
              properties:
                blockedReleases:
                  description: Releases that no policy takes, in any stage.
                  items:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                      - rule: "self.matches('^[0-9]+[.][0-9]+([.][0-9]+)?-[0-9a-f.]+$')"
                        message: must be the whole name of an AMI release, such as 1.33.5-20261201
                  type: array
                  x-kubernetes-list-type: atomic
                  maxItems: 256
                stages:
                  description: The stages, from first to last. A NodeGroup belongs to the first that selects it.
                  items:
                    properties:
                      approved:
                        description: Releases that a person has approved. They need no proof where no earlier stage runs their AMI type and version.
                        items:
                          type: string
                          maxLength: 64
                          x-kubernetes-validations:
                            - rule: "self.matches('^[0-9]+[.][0-9]+([.][0-9]+)?-[0-9a-f.]+$')"
                              message: must be the whole name of an AMI release, such as 1.33.5-20261201
                        type: array
                        maxItems: 256
                      maxConcurrent:
                        description: |-
                          The most groups of the stage that roll or are replaced at once, over all clusters. A failed roll keeps its
                          place. Without it, any number. A replacement keeps its place until the old group is gone. Groups go in the order
                          in which they asked.
                        format: int32
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        x-kubernetes-validations:
                          - rule: "self >= 1"
                            message: "must be 1 or more; to hold every roll, make a Freeze"
                      name:
                        description: "The stage's name."
                        type: string
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: "self.matches('^[a-z0-9]([a-z0-9-]*[a-z0-9])?$')"
                            message: must be lower-case letters, digits and -, with a letter or digit at each end
                      namespaces:
                        description: "The namespaces of its NodeGroups, or \"*\" for all."
                        items:
                          type: string
                          maxLength: 63
                          x-kubernetes-validations:
                            - rule: "self.matches('^([*]|[a-z0-9]([a-z0-9-]*[a-z0-9])?)$')"
                              message: "must be the whole name of a namespace, or \"*\" for all"
                        type: array
                        maxItems: 1024
                        x-kubernetes-validations:
                          - rule: "size(self) > 0"
                            message: "must name a namespace, or \"*\" for all"
                      requireApproval:
                        description: Whether a release must be in approved as well as proven. The default is false.
                        type: boolean
                      selector:
                        description: The labels that its NodeGroups must have. Without it, any.
                        properties:
                          matchExpressions:
                            description: Requirements that its labels must meet.
                            items:
                              properties:
                                key:
                                  description: "The label's key."
                                  type: string
                                  maxLength: 317
                                  x-kubernetes-validations:
                                    - rule: "self.matches('^([a-z0-9]([a-z0-9-]*[a-z0-9])?([.][a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?$') && self.indexOf('/') <= 253"
                                      message: "must be a label's key, such as stage or example.com/stage"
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
                                    maxLength: 63
                                    x-kubernetes-validations:
                                      - rule: "self.matches('^([A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)?$')"
                                        message: "must be a label's value: letters, digits, -, _ and ., with a letter or digit at each end"
                                  type: array
                                  maxItems: 64
                              required:
                                - key
                                - operator
                              type: object
                              x-kubernetes-validations:
                                - rule: "!(self.operator in ['In', 'NotIn']) || has(self.values) && size(self.values) > 0"
                                  message: must have a value under In and NotIn
                                  fieldPath: ".values"
                                - rule: "self.operator in ['In', 'NotIn'] || !(has(self.values) && size(self.values) > 0)"
                                  message: must be left out under Exists and DoesNotExist
                                  fieldPath: ".values"
                            type: array
                            maxItems: 16
                          matchLabels:
                            additionalProperties:
                              type: string
                              maxLength: 63
                              x-kubernetes-validations:
                                - rule: "self.matches('^([A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)?$')"
                                  message: "must be a label's value: letters, digits, -, _ and ., with a letter or digit at each end"
                            description: Labels that the NodeGroup must have.
                            type: object
                            maxProperties: 64
                            x-kubernetes-validations:
                              - rule: "self.all(key, key.matches('^([a-z0-9]([a-z0-9-]*[a-z0-9])?([.][a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?$') && key.indexOf('/') <= 253)"
                                message: "must be a label's key, such as stage or example.com/stage"
                                messageExpression: "\"\\\"%s\\\" must be a label's key, such as stage or example.com/stage\".format([self.filter(key, !(key.matches('^([a-z0-9]([a-z0-9-]*[a-z0-9])?([.][a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?$') && key.indexOf('/') <= 253))[0]])"
                        type: object
                        x-kubernetes-map-type: atomic
                      soak:
                        description: |-
                          How long its groups must run a release, healthy, before the next stage is offered it, such as 24h or 7d. The
                          default is 0s. A group's soak starts again when it is degraded, paused or rolled, and when it first gets nodes.
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: "self.matches('^([0-9]{1,4}d([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}h([0-9]{1,5}m)?([0-9]{1,5}s)?|[0-9]{1,5}m([0-9]{1,5}s)?|[0-9]{1,7}s)$')"
                            message: must be days, hours and minutes, such as 7d or 1h30m
                    required:
                      - name
                      - namespaces
                    type: object
                  type: array
                  x-kubernetes-list-type: atomic
                  maxItems: 16
                  x-kubernetes-validations:
                    - rule: "size(self) > 0"
                      message: must have at least one stage
                    - rule: self.all(a, self.exists_one(b, a.name == b.name))
                      message: "must not have two stages of one name: rename one of them"
              required:
                - stages
              type: object
            status:
              description: What each stage is offered. NodeGroups in every shard obey it.
              properties:
                conditions:
                  description: Ready, and Stalled if the spec cannot be read. A failed release changes neither.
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
                failures:
                  description: The releases that have failed or been rolled back. Each is stopped in its stage and all later ones.
                  items:
                    description: An AMI type and a minor version, whose releases follow one another.
                    properties:
                      amiType:
                        description: The AMI type.
                        type: string
                      at:
                        description: When it failed.
                        type: string
                      group:
                        description: The NodeGroup, as namespace/name. The release goes on if that group takes it after all.
                        type: string
                      release:
                        description: The release.
                        type: string
                      stage:
                        description: The stage in which it failed.
                        type: string
                      version:
                        description: The Kubernetes version.
                        type: string
                    required:
                      - amiType
                      - at
                      - group
                      - release
                      - stage
                      - version
                    type: object
                  type: array
                observedGeneration:
                  description: "The generation that this status describes; -1 until the controller has seen the object."
                  format: int64
                  type: integer
                stages:
                  description: The stages, in the order of the spec.
                  items:
                    properties:
                      awaited:
                        description: "A stage with no record offers nothing until each of its groups has reported. These have not; at most 50 are named."
                        items:
                          type: string
                        type: array
                      current:
                        description: How many of them have all that they are offered.
                        format: int32
                        minimum: 0
                        type: integer
                      failed:
                        description: How many have a roll that failed or was rolled back.
                        format: int32
                        minimum: 0
                        type: integer
                      groups:
                        description: How many NodeGroups it has.
                        format: int32
                        minimum: 0
                        type: integer
                      lines:
                        description: One entry for each AMI type and minor version that its groups follow.
                        items:
                          description: An AMI type and a minor version, whose releases follow one another.
                          properties:
                            after:
                              description: The earlier stage whose proof this one takes.
                              type: string
                            amiType:
                              description: The AMI type.
                              type: string
                            delayedBy:
                              description: "The groups that delay its proof, or the next offer; at most 50 are named."
                              items:
                                properties:
                                  group:
                                    description: The NodeGroup, as namespace/name.
                                    type: string
                                  reason:
                                    description: What it lacks.
                                    type: string
                                required:
                                  - group
                                  - reason
                                type: object
                              type: array
                            delayedByMore:
                              description: How many more delay it.
                              format: int32
                              minimum: 0
                              type: integer
                            offered:
                              description: "The release that the stage's groups take."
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
                            proven:
                              description: The last ten releases that the stage has proven, newest first.
                              items:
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
                              type: array
                            soakUntil:
                              description: When its soak ends, once every group runs it.
                              type: string
                            soaking:
                              description: The release that is being proven.
                              type: string
                            stopped:
                              description: A newer one that would be offered had it not failed here. Only the groups in which it failed try it again.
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
                            wasProven:
                              description: "The offer rests on an earlier stage's proof, and so stands if that stage moves on to another version."
                              type: boolean
                          required:
                            - amiType
                            - version
                          type: object
                        type: array
                      name:
                        description: "The stage's name."
                        type: string
                      places:
                        description: The groups that may roll, under maxConcurrent.
                        items:
                          properties:
                            group:
                              description: The NodeGroup, as namespace/name.
                              type: string
                            ticket:
                              description: "The request that this answers, from the group's status.stage.ticket."
                              type: string
                          required:
                            - group
                            - ticket
                          type: object
                        type: array
                      rolling:
                        description: How many are rolling or being replaced.
                        format: int32
                        minimum: 0
                        type: integer
                      unreported:
                        description: "The groups that have not said what they follow, so that no later stage can pass this one over; at most 50 are named."
                        items:
                          type: string
                        type: array
                    type: object
                  type: array
                summary:
                  description: "What `kubectl get` shows."
                  properties:
                    current:
                      description: "How many of each stage's groups are current."
                      type: string
                    failed:
                      description: How many have failed.
                      type: string
                    offered:
                      description: The releases that each stage is offered.
                      type: string
                    rolling:
                      description: How many are rolling.
                      type: string
                  required:
                    - current
                    - failed
                    - offered
                    - rolling
                  type: object
                uid:
                  description: The object that this status was made for. A backup tool restores it to another.
                  type: string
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
