{{- if .Values.rbac.create }}
{{- $name := include "paddock.fullname" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name | quote }}
  labels:
    {{- include "paddock.labels" (dict "root" .) | nindent 4 }}
rules:
  - apiGroups: [eks.paddock.dev]
    resources: [providerconfigs, rolloutplans, freezes]
    verbs: [get, list, watch]
  {{- if not .Values.watchNamespace }}
  # An installation for one namespace obeys plans and freezes, and serves none.
  - apiGroups: [eks.paddock.dev]
    resources: [rolloutplans/status, freezes/status]
    verbs: [update]
  {{- end }}
  # To notice referenceable kinds come and go, and the deletion of the NodeGroup CRD itself.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  {{- if not .Values.installationId }}
  # Its UID is the installation ID.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  {{- end }}
  {{- include "paddock.targetRules" (dict "root" . "scope" "Cluster") | trim | nindent 2 }}
  {{- if not .Values.watchNamespace }}
  {{- include "paddock.namespacedRules" . | nindent 2 }}
  {{- end }}
---
{{ include "paddock.binding" (dict "root" . "kind" "ClusterRole" "name" $name) }}
{{- with .Values.watchNamespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name | quote }}
  namespace: {{ . | quote }}
  labels:
    {{- include "paddock.labels" (dict "root" $) | nindent 4 }}
rules:
  {{- include "paddock.namespacedRules" $ | nindent 2 }}
---
{{ include "paddock.binding" (dict "root" $ "kind" "Role" "name" $name "namespace" .) }}
{{- end }}
{{- end }}
