{{/* A helper that answers a question gives "true", or nothing. */}}

{{- define "growler.name" -}}
{{- .Values.nameOverride | default .Chart.Name -}}
{{- end -}}

{{- define "growler.fullname" -}}
{{- $name := include "growler.name" . -}}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- .Values.fullnameOverride | default $joined | replace "." "-" | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "growler.selectorLabels" -}}
app.kubernetes.io/name: {{ include "growler.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "growler.labels" -}}
{{ include "growler.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end -}}

{{/* Takes `root`, and optionally a `name`, more `labels` and `annotations`. */}}
{{- define "growler.metadata" -}}
metadata:
  name: {{ .name | default (include "growler.fullname" .root) | quote }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "growler.labels" .root | fromYaml | mergeOverwrite (deepCopy (.labels | default dict)) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{- define "growler.image" -}}
{{- if .Values.image.digest -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end -}}

{{- define "growler.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "growler.fullname" .) "default") -}}
{{- end -}}

{{- define "growler.scheme" -}}
{{- if .Values.tls.existingSecret }}https{{ else }}http{{ end -}}
{{- end -}}

{{- define "growler.usesSqlite" -}}
{{- if not (or .Values.database.uri .Values.database.existingSecret) }}true{{ end -}}
{{- end -}}

{{- define "growler.hasLocalData" -}}
{{- if or (include "growler.usesSqlite" .) (not .Values.warehouse.location) }}true{{ end -}}
{{- end -}}

{{- define "growler.isReplicated" -}}
{{- if or .Values.autoscaling.enabled (gt (int .Values.replicaCount) 1) }}true{{ end -}}
{{- end -}}

{{- define "growler.keepsCredential" -}}
{{- if and .Values.auth.enabled (not .Values.auth.existingSecret) }}true{{ end -}}
{{- end -}}

{{/* An argument or a variable's value. Kubernetes would expand $(NAME) in it, and halve $$. */}}
{{- define "growler.literal" -}}
{{- replace "$" "$$" . | quote -}}
{{- end -}}

{{- define "growler.credentialKey" -}}
{{- if .Values.auth.existingSecret }}{{ .Values.auth.existingSecretKey }}{{ else }}admin-credential{{ end -}}
{{- end -}}
