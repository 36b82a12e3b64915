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
                namespaces:
                  description: "The namespaces whose NodeGroups are frozen, or \"*\" for all."
                  items:
                    type: string
                  type: array
                  x-kubernetes-list-type: atomic
                reason:
                  description: Why. It is shown in the status of each group that waits.
                  type: string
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
                      type: array
                      x-kubernetes-list-type: atomic
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: Labels that the NodeGroup must have.
                      type: object
                  type: object
                until:
                  description: When it ends, such as 2026-12-01T08:00:00+01:00. Without it, when the object is deleted.
                  type: string
              required:
                - namespaces
              type: object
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
