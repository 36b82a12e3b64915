apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: staging
labels:
  - pairs: {stage: staging}
resources:
  - ../base
patches:
  - target: {kind: NodeGroup}
    patch: |-
      - {op: add, path: /spec/forProvider/region, value: eu-north-1}
      - {op: add, path: /spec/forProvider/clusterName, value: staging}
      - {op: add, path: /spec/forProvider/nodeRoleArn, value: "arn:aws:iam::111122223333:role/staging-nodes"}
