# A WorkerPool is a node role and a NodeGroup that finds it by its controlling owner.
# Needs Crossplane 2, function-patch-and-transform, provider-aws-iam 2 and rbac.yaml.
# The NodeGroup goes into the composite's namespace. With `scope: Cluster` or a v1 XRD, set its namespace here.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: workerpools.example.org
spec:
  scope: Namespaced
  group: example.org
  names: {kind: WorkerPool, plural: workerpools}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [cluster]
              properties:
                cluster: {type: string}
                maxSize: {type: integer, minimum: 1}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: workerpool
spec:
  compositeTypeRef: {apiVersion: example.org/v1alpha1, kind: WorkerPool}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: role
            base:
              apiVersion: iam.aws.m.upbound.io/v1beta1
              kind: Role
              spec:
                forProvider:
                  assumeRolePolicy: >-
                    {"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
                    "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]}
                  managedPolicyArns:
                    - arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy
                    - arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy
                    - arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
          # Crossplane's default readiness check reads the Ready condition, which a NodeGroup has.
          - name: nodes
            base:
              apiVersion: eks.paddock.dev/v1alpha1
              kind: NodeGroup
              spec:
                forProvider:
                  nodeRoleArnSelector: {matchControllerRef: true}
                  subnetIdSelector:
                    matchTags: {kubernetes.io/role/internal-elb: "1"}
                  instanceTypes: [m7g.large]
                  scalingConfig: {minSize: 1, maxSize: 5}
            patches:
              # A fixed name, because the owner tag holds it and a generated one differs in a rebuilt cluster.
              - {type: FromCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: metadata.name}
              - {type: FromCompositeFieldPath, fromFieldPath: spec.cluster, toFieldPath: spec.forProvider.clusterName}
              - {type: FromCompositeFieldPath, fromFieldPath: spec.maxSize, toFieldPath: spec.forProvider.scalingConfig.maxSize}
