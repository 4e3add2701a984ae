{{/* What values.schema.json cannot say, or cannot say clearly. */}}
{{- define "growler.check" -}}
{{- $values := .Values -}}
{{- $several := $values.autoscaling.enabled | ternary "autoscaling.enabled" "A replicaCount above 1" -}}
{{- $isFolder := hasPrefix "/" $values.warehouse.location -}}

{{- if and (include "growler.isReplicated" .) (include "growler.usesSqlite" .) -}}
{{- fail (printf "%s needs PostgreSQL, since SQLite serves one replica. Set database.uri or database.existingSecret." $several) -}}
{{- end -}}
{{- if and (include "growler.isReplicated" .) (not $values.warehouse.location) -}}
{{- fail (printf "%s needs a warehouse that all replicas reach. Set warehouse.location." $several) -}}
{{- end -}}

{{- if and $values.database.uri $values.database.existingSecret -}}
{{- fail "Set only one of database.uri and database.existingSecret." -}}
{{- end -}}
{{- if and $values.database.uri (not (regexMatch "^postgres(ql)?://" $values.database.uri)) -}}
{{- fail "database.uri must start with postgresql://. For SQLite, leave it empty." -}}
{{- end -}}
{{- if and $values.database.passwordSecret (include "growler.usesSqlite" .) -}}
{{- fail "database.passwordSecret needs database.uri or database.existingSecret." -}}
{{- end -}}
{{- if ne $isFolder (not (empty $values.warehouse.existingClaim)) -}}
{{- fail "warehouse.existingClaim and a path as warehouse.location go together: the claim is mounted there." -}}
{{- end -}}
{{- if and $values.persistence.existingClaim (not $values.persistence.enabled) -}}
{{- fail "persistence.existingClaim needs persistence.enabled." -}}
{{- end -}}
{{- if not (or $values.persistence.enabled $values.warehouse.location (include "growler.usesSqlite" .)) -}}
{{- fail "PostgreSQL would outlive its tables' files. Set warehouse.location or persistence.enabled." -}}
{{- end -}}

{{- if and $values.auth.adminCredential $values.auth.existingSecret -}}
{{- fail "Set only one of auth.adminCredential and auth.existingSecret." -}}
{{- end -}}
{{- /* Not a pattern in the schema, whose error would show the secret. */ -}}
{{- if and $values.auth.adminCredential (not (regexMatch "^[^:\\n]+:.+\\n?$" $values.auth.adminCredential)) -}}
{{- fail "auth.adminCredential must be ID:SECRET, on one line." -}}
{{- end -}}
{{- if and (not $values.auth.enabled) (or $values.auth.adminCredential $values.auth.existingSecret (get $values.settings "oidc-issuer")) -}}
{{- fail "A credential or an OIDC issuer needs auth.enabled." -}}
{{- end -}}

{{- if $values.autoscaling.enabled -}}
{{- if gt (int $values.autoscaling.minReplicas) (int $values.autoscaling.maxReplicas) -}}
{{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas." -}}
{{- end -}}
{{- if not (dig "requests" "cpu" "" ($values.resources | default dict)) -}}
{{- fail "autoscaling.enabled needs resources.requests.cpu, of which its target is a share." -}}
{{- end -}}
{{- end -}}
{{- if and $values.ingress.enabled (not $values.ingress.hosts) -}}
{{- fail "ingress.enabled needs ingress.hosts." -}}
{{- end -}}
{{- if and $values.serviceMonitor.enabled $values.tls.existingSecret (not $values.serviceMonitor.tlsConfig) -}}
{{- fail "With tls.existingSecret, set serviceMonitor.tlsConfig: Prometheus scrapes a pod's address, so it needs at least a serverName." -}}
{{- end -}}
{{- range $values.extraEnv -}}
{{- if hasPrefix "GROWLER_" .name -}}
{{- fail (printf "extraEnv: use the chart's own value or `settings` in place of %s." .name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
