apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providerconfigs.eks.paddock.dev
spec:
  group: eks.paddock.dev
  names:
    kind: ProviderConfig
    plural: providerconfigs
    singular: providerconfig
  scope: Cluster
  versions:
    - additionalPrinterColumns:
        - jsonPath: ".spec.region"
          name: Region
          type: string
        - jsonPath: ".spec.assumeRole.roleArn"
          name: Role
          type: string
        - jsonPath: ".metadata.creationTimestamp"
          name: Age
          type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: AWS credentials for NodeGroups, and the namespaces that may use them.
          properties:
            spec:
              description: A way into an AWS account, and who may use it.
              properties:
                allowAdoption:
                  description: Whether they may take over existing groups. The default is false.
                  type: boolean
                allowedClusters:
                  description: The EKS clusters that they may reach. Absent means any.
                  items:
                    type: string
                    maxLength: 1024
                    x-kubernetes-validations:
                      - rule: "!(!self.matches(r'^[0-9A-Za-z][\\w-]{0,99}$'))"
                        message: "must be the whole name of a cluster; leave allowedClusters out to allow any"
                  type: array
                  x-kubernetes-list-type: atomic
                  maxItems: 1024
                allowedNamespaces:
                  description: |-
                    The namespaces whose NodeGroups may use this, or "*" for all. In a namespace that is taken out, groups can
                    still be observed and deleted, but not changed.
                  items:
                    type: string
                    maxLength: 1024
                    x-kubernetes-validations:
                      - rule: "!(!self.matches(r'^(\\*|[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)$'))"
                        message: "must be the whole name of a namespace, or \"*\" for all"
                  type: array
                  x-kubernetes-list-type: atomic
                  maxItems: 1024
                assumeRole:
                  description: "A role that the controller assumes. Without it, the controller's own credentials are used."
                  properties:
                    externalId:
                      description: "The external ID that the role's trust policy asks for."
                      type: string
                      maxLength: 1224
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^[\\w+=,.@:/-]{2,}$'))"
                          message: must be two or more letters, digits and _+=,.@:/-
                    roleArn:
                      description: "The role's ARN."
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!(!self.matches(r'^arn:[a-z-]+:iam::\\d{12}:role/\\S+$'))"
                          message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/nodes
                  required:
                    - roleArn
                  type: object
                region:
                  description: The region of NodeGroups that name none.
                  type: string
                  maxLength: 1024
                  x-kubernetes-validations:
                    - rule: "!(!self.matches(r'^[a-z]+(-[a-z]+)+-\\d+$'))"
                      message: must be the plain name of a region, such as eu-north-1, with no zone letter and no placeholder
              required:
                - allowedNamespaces
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
