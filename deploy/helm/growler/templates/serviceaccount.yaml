{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
{{ include "growler.metadata" (dict "root" . "name" .Values.serviceAccount.name "annotations" .Values.serviceAccount.annotations) }}
{{- end }}
