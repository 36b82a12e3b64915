# Dev takes what AWS recommends. Each later stage takes the release that the one before it has run, healthy, for its soak.
apiVersion: eks.paddock.dev/v1alpha1
kind: RolloutPlan
metadata:
  name: fleet
spec:
  stages:
    - name: dev
      namespaces: [dev]
      soak: 1d
    - name: staging
      namespaces: [staging]
      soak: 3d
    - name: prod
      namespaces: [prod-eu, prod-us]
      selector: {matchLabels: {stage: prod}}
      maxConcurrent: 1
