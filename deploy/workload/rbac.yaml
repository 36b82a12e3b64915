# Apply this to each EKS cluster whose groups have `drain`, and give Paddock's IAM role an access entry there:
#   aws eks create-access-entry --cluster-name CLUSTER --principal-arn ROLE --kubernetes-groups paddock
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: paddock-drain
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # Pods leave only through the Eviction API, which honours disruption budgets. Paddock may not delete one.
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # To tell a workload that was scaled down from one whose pods have not come back.
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: paddock-drain
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: paddock-drain
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: paddock
