{{- include "growler.check" . -}}
{{- $fullname := include "growler.fullname" . -}}
{{- $hasLocalData := include "growler.hasLocalData" . -}}
apiVersion: apps/v1
kind: Deployment
{{ include "growler.metadata" (dict "root" .) }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicaCount }}
  {{- end }}
  strategy:
    {{- if or $hasLocalData (eq .Values.updateStrategy "Recreate") }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
    {{- end }}
  selector:
    matchLabels:
      {{- include "growler.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "growler.labels" . | fromYaml | mergeOverwrite (deepCopy (.Values.podLabels | default dict)) | toYaml | nindent 8 }}
      annotations:
        {{- /* Every other setting is in this template, so a change of it restarts the pods too. */}}
        checksum/secret: {{ list .Values.database.uri .Values.auth.adminCredential | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "growler.serviceAccountName" . | quote }}
      automountServiceAccountToken: {{ .Values.serviceAccount.automountToken }}
      # A Service named growler-something would otherwise set GROWLER_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.shutdown.delaySeconds .Values.shutdown.timeoutSeconds 5 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not (or $hasLocalData .Values.topologySpreadConstraints) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "growler.selectorLabels" . | nindent 14 }}
      {{- end }}
      containers:
        - name: growler
          image: {{ include "growler.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "growler.arguments" . | nindent 12 }}
          env:
            {{- include "growler.environment" . | trim | nindent 12 }}
          ports:
            - name: api
              containerPort: 8181
          {{- range $probe, $path := dict "startup" "/healthz" "readiness" "/readyz" "liveness" "/healthz" }}
          {{ $probe }}Probe:
            httpGet:
              path: {{ $path }}
              port: api
              scheme: {{ include "growler.scheme" $ | upper }}
            {{- toYaml (get $.Values.probes $probe) | nindent 12 }}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            {{- if $hasLocalData }}
            - name: data
              mountPath: /var/lib/growler
            {{- end }}
            {{- if .Values.warehouse.existingClaim }}
            - name: warehouse
              mountPath: {{ .Values.warehouse.location | quote }}
            {{- end }}
            {{- if .Values.auth.enabled }}
            - name: admin
              mountPath: /etc/growler/admin
              readOnly: true
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - name: tls
              mountPath: /etc/growler/tls
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: {{ .Values.tmpSizeLimit | quote }}
        {{- if $hasLocalData }}
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $fullname | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
        {{- with .Values.warehouse.existingClaim }}
        - name: warehouse
          persistentVolumeClaim:
            claimName: {{ quote . }}
        {{- end }}
        {{- if .Values.auth.enabled }}
        - name: admin
          secret:
            secretName: {{ .Values.auth.existingSecret | default $fullname | quote }}
            items:
              - key: {{ include "growler.credentialKey" . | quote }}
                path: credential
        {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
