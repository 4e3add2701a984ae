{{/* No secret goes here: arguments show in the pod's description and in the process list. */}}
{{- define "growler.arguments" -}}
- serve
- --listen=0.0.0.0:8181
- {{ printf "--warehouse=%s" (.Values.warehouse.location | default "/var/lib/growler/warehouse") | include "growler.literal" }}
- --shutdown-delay={{ int .Values.shutdown.delaySeconds }}s
- --shutdown-timeout={{ int .Values.shutdown.timeoutSeconds }}s
{{- if .Values.auth.enabled }}
- --admin-credential-file=/etc/growler/admin/credential
{{- else }}
- --no-auth
{{- end }}
{{- if .Values.tls.existingSecret }}
- --tls-cert=/etc/growler/tls/tls.crt
- --tls-key=/etc/growler/tls/tls.key
{{- end }}
{{- range $flag, $setting := .Values.settings }}
{{- range kindIs "slice" $setting | ternary $setting (list $setting) }}
{{- /* A number in a values file is a float, and a million would be printed as 1e+06. */}}
- {{ printf "--%s=%v" $flag (kindIs "float64" . | ternary (int64 .) .) | include "growler.literal" }}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes a list: the variable, the Secret and the key. */}}
{{- define "growler.secretVariable" }}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef:
      name: {{ index . 1 | quote }}
      key: {{ index . 2 | quote }}
{{- end -}}

{{- define "growler.environment" -}}
{{- $database := .Values.database -}}
{{- $s3 := .Values.s3 -}}
{{- if $database.existingSecret }}
{{- include "growler.secretVariable" (list "GROWLER_DATABASE" $database.existingSecret $database.existingSecretKey) }}
{{- else if $database.uri }}
{{- include "growler.secretVariable" (list "GROWLER_DATABASE" (include "growler.fullname" .) "database-uri") }}
{{- else }}
- name: GROWLER_DATABASE
  value: /var/lib/growler/catalog.db
{{- end }}
{{- if $database.passwordSecret }}
{{- include "growler.secretVariable" (list "PGPASSWORD" $database.passwordSecret $database.passwordSecretKey) }}
{{- end }}
{{- if $s3.existingSecret }}
{{- include "growler.secretVariable" (list "AWS_ACCESS_KEY_ID" $s3.existingSecret $s3.accessKeyIdKey) }}
{{- include "growler.secretVariable" (list "AWS_SECRET_ACCESS_KEY" $s3.existingSecret $s3.secretAccessKeyKey) }}
{{- end }}
{{- range $name, $value := dict "AWS_REGION" $s3.region "AWS_ENDPOINT_URL_S3" $s3.endpoint "AWS_ENDPOINT_URL_STS" $s3.stsEndpoint }}
{{- if $value }}
- name: {{ $name }}
  value: {{ include "growler.literal" $value }}
{{- end }}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end -}}
