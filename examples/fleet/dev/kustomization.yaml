apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dev
labels:
  - pairs: {stage: dev}
resources:
  - ../base
patches:
  - target: {kind: NodeGroup}
    patch: |-
      - {op: add, path: /spec/forProvider/region, value: eu-north-1}
      - {op: add, path: /spec/forProvider/clusterName, value: dev}
      - {op: add, path: /spec/forProvider/nodeRoleArn, value: "arn:aws:iam::111122223333:role/dev-nodes"}
