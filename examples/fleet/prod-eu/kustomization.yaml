apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: prod-eu
labels:
  - pairs: {stage: prod}
resources:
  - ../base
patches:
  - target: {kind: NodeGroup}
    patch: |-
      - {op: add, path: /spec/forProvider/region, value: eu-north-1}
      - {op: add, path: /spec/forProvider/clusterName, value: prod-eu}
      - {op: add, path: /spec/forProvider/nodeRoleArn, value: "arn:aws:iam::111122223333:role/prod-eu-nodes"}
      - {op: add, path: /spec/forProvider/scalingConfig, value: {minSize: 3, maxSize: 12}}
      - {op: add, path: /spec/upgrade/windows, value: [{days: [Tue, Wed, Thu], start: "09:00", duration: 6h}]}
