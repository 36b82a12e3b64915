{{- /* Both roles always exist, so that a RoleBinding can grant one in a single namespace. */}}
{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "paddock.fullname" . }}-view
  labels:
    {{- include "paddock.labels" (dict "root" .) | nindent 4 }}
    {{- if .Values.rbac.aggregateToView }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [eks.paddock.dev]
    resources: [nodegroups, rolloutplans, freezes]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "paddock.fullname" . }}-edit
  labels:
    {{- include "paddock.labels" (dict "root" .) | nindent 4 }}
    {{- if .Values.rbac.aggregateToEdit }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    {{- end }}
rules:
  # Never nodegroups/status: it records the role and the group that a deletion acts on.
  - apiGroups: [eks.paddock.dev]
    resources: [nodegroups]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
