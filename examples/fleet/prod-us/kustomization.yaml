apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: prod-us
labels:
  - pairs: {stage: prod}
resources:
  - ../base
patches:
  - target: {kind: NodeGroup}
    patch: |-
      - {op: add, path: /spec/forProvider/region, value: us-east-2}
      - {op: add, path: /spec/forProvider/clusterName, value: prod-us}
      - {op: add, path: /spec/forProvider/nodeRoleArn, value: "arn:aws:iam::111122223333:role/prod-us-nodes"}
      - {op: add, path: /spec/forProvider/scalingConfig, value: {minSize: 3, maxSize: 12}}
      - {op: add, path: /spec/upgrade/windows, value: [{days: [Tue, Wed, Thu], start: "09:00", duration: 6h}]}
