# The same groups in four clusters. A release goes from dev through staging to prod.
# Each cluster's groups have a namespace of the cluster's name. Make those first, and then:
#   kubectl kustomize examples/fleet | paddock validate -
#   kubectl apply -k examples/fleet
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - plan.yaml
  - freeze.yaml
  - dev
  - staging
  - prod-eu
  - prod-us
