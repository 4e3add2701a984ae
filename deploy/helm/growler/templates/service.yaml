apiVersion: v1
kind: Service
{{ include "growler.metadata" (dict "root" . "annotations" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "growler.selectorLabels" . | nindent 4 }}
  ports:
    - name: api
      port: {{ int .Values.service.port }}
      targetPort: api
      appProtocol: {{ include "growler.scheme" . }}
