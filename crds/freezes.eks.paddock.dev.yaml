apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: freezes.eks.paddock.dev
spec:
  group: eks.paddock.dev
  names:
    kind: Freeze
    plural: freezes
    singular: freeze
  scope: Cluster
  versions:
    - additionalPrinterColumns:
        - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
          name: Ready
          type: string
        - jsonPath: ".status.state"
          name: State
          type: string
        - jsonPath: ".spec.from"
          name: From
          type: string
        - jsonPath: ".spec.until"
          name: Until
          type: string
        - jsonPath: ".spec.reason"
          name: Reason
          type: string
        - jsonPath: ".metadata.creationTimestamp"
          name: Age
          type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: Holds every roll, shrink, replacement and deletion of the NodeGroups that it selects. Growth and harmless changes go on.
          properties:
            spec:
              description: Which NodeGroups are frozen, and when.
              properties:
                from:
                  description: When the freeze begins, such as 2026-11-26T00:00:00Z. Without it, at once.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: "self.matches('^((19|2[0-9])([0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|(0[48]|[2468][048]|[13579][26])-02-29)|2[048]00-02-29)T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$')"
                      message: must be a time before the year 3000, with seconds and an offset, such as 2026-11-26T00:00:00Z or 2026-11-26T08:00:00+01:00
                namespaces:
                  description: "The namespaces whose NodeGroups are frozen, or \"*\" for all."
                  items:
                    type: string
                    maxLength: 63
                    x-kubernetes-validations:
                      - rule: "self.matches('^([*]|[a-z0-9]([a-z0-9-]*[a-z0-9])?)$')"
                        message: "must be the whole name of a namespace, or \"*\" for all"
                  type: array
                  x-kubernetes-list-type: atomic
                  maxItems: 1024
                  x-kubernetes-validations:
                    - rule: "size(self) > 0"
                      message: "must name a namespace, or \"*\" for all"
                reason:
                  description: Why. It is shown in the status of each group that waits.
                  type: string
                  maxLength: 256
                selector:
                  description: The labels that those NodeGroups must have. Without it, all of them are frozen.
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
                      x-kubernetes-list-type: atomic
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
                until:
                  description: When it ends, such as 2026-12-01T08:00:00+01:00. Without it, when the object is deleted.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: "self.matches('^((19|2[0-9])([0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|(0[48]|[2468][048]|[13579][26])-02-29)|2[048]00-02-29)T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$')"
                      message: must be a time before the year 3000, with seconds and an offset, such as 2026-11-26T00:00:00Z or 2026-11-26T08:00:00+01:00
              required:
                - namespaces
              type: object
              x-kubernetes-validations:
                - rule: "!has(self.from) || !has(self.until) || !self.from.matches('^((19|2[0-9])([0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|(0[48]|[2468][048]|[13579][26])-02-29)|2[048]00-02-29)T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$') || !self.until.matches('^((19|2[0-9])([0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|(0[48]|[2468][048]|[13579][26])-02-29)|2[048]00-02-29)T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$') || timestamp(self.from) < timestamp(self.until)"
                  message: must be later than from
                  fieldPath: ".until"
            status:
              description: What the controller has made of the Freeze. It is obeyed whatever this says.
              properties:
                conditions:
                  description: Ready, and Stalled if the spec cannot be read.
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
                observedGeneration:
                  description: "The generation that this status describes; -1 until the controller has seen the object."
                  format: int64
                  type: integer
                state:
                  description: Scheduled, InForce or Ended.
                  enum:
                    - Scheduled
                    - InForce
                    - Ended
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
