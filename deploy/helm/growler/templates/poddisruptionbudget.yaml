{{- if and .Values.podDisruptionBudget.enabled (include "growler.isReplicated" .) -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "growler.metadata" (dict "root" .) }}
spec:
  maxUnavailable: {{ toJson .Values.podDisruptionBudget.maxUnavailable }}
  # While the database is down no pod is ready, and none could otherwise be drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "growler.selectorLabels" . | nindent 6 }}
{{- end }}
