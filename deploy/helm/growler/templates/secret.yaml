{{- if or (include "growler.keepsCredential" .) .Values.database.uri -}}
apiVersion: v1
kind: Secret
{{ include "growler.metadata" (dict "root" .) }}
type: Opaque
data:
  {{- if include "growler.keepsCredential" . }}
  {{- $earlier := lookup "v1" "Secret" .Release.Namespace (include "growler.fullname" .) | dig "data" "admin-credential" "" }}
  {{- /* The id is random too: whoever knows it can have its logins throttled. */}}
  {{- $new := printf "admin-%s:%s" (randAlphaNum 8 | lower) (randAlphaNum 40) | b64enc }}
  admin-credential: {{ coalesce (b64enc .Values.auth.adminCredential) $earlier $new | quote }}
  {{- end }}
  {{- with .Values.database.uri }}
  database-uri: {{ b64enc . | quote }}
  {{- end }}
{{- end }}
