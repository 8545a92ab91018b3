{{- if and .Values.modules.fleet .Values.fleet.apply }}
{{- range .Values.fleet.applyNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway-fleet-apply
  namespace: {{ . | quote }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: slipway-fleet-apply
subjects:
  - kind: ServiceAccount
    name: slipway-operator
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
