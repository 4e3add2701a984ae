{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "growler.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "growler.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: api
      path: /metrics
      scheme: {{ include "growler.scheme" . }}
      interval: {{ .Values.serviceMonitor.interval | quote }}
      {{- with .Values.serviceMonitor.tlsConfig }}
      tlsConfig:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if not (contains "growler" (include "growler.fullname" .)) }}
      # The alert rules know growler's targets by the name of their job.
      relabelings:
        - action: replace
          targetLabel: job
          replacement: {{ printf "%s-growler" (include "growler.fullname" .) | quote }}
      {{- end }}
{{- end }}
