"""Values that between them reach every branch of the chart's templates."""

from deploy.commands import POSTGRES_AND_S3

AWKWARD = 'a: "b" #c, {{ .Values }} $(GROWLER_DATABASE) $$ \\n é\n- d'

VALUE_SETS = {
    "defaults": {},
    "throwaway": {
        "auth": {"enabled": False},
        "persistence": {"enabled": False},
        "serviceAccount": {"create": False},
    },
    "shared-folder": {
        "replicaCount": 2,
        "updateStrategy": "Recreate",
        "fullnameOverride": "catalog",
        "database": {"uri": "postgresql://growler@database/growler", "passwordSecret": "database"},
        "warehouse": {"location": "/mnt/lake", "existingClaim": "lake"},
        "auth": {"adminCredential": "ann:correct-horse"},
        "serviceMonitor": {"enabled": True},
    },
    "own-claim": {
        "database": {"existingSecret": "database"},
        "persistence": {"existingClaim": "data"},
    },
    "everything": POSTGRES_AND_S3
    | {
        "image": {"repository": "data/growler", "digest": "sha256:" + "0" * 64},
        "imagePullSecrets": [{"name": "pull"}],
        "s3": {"existingSecret": "keys", "region": "eu-west-1", "endpoint": "https://s3.example"},
        "auth": {"existingSecret": "123", "existingSecretKey": "true"},
        "tls": {"existingSecret": "certificate"},
        "settings": {"oidc-issuer": ["https://id.example"], "oidc-audience": ["growler", AWKWARD]},
        "serviceAccount": {"name": "catalog", "annotations": {"example.com/role": AWKWARD}},
        "service": {"type": "LoadBalancer", "port": 443, "annotations": {"example.com/a": "1"}},
        "ingress": {
            "enabled": True,
            "className": "nginx",
            "annotations": {"example.com/body-size": "0"},
            "hosts": ["catalog.example", "*.lake.example"],
            "tls": [{"hosts": ["catalog.example"], "secretName": "certificate"}],
        },
        "podDisruptionBudget": {"maxUnavailable": "50%"},
        "autoscaling": {"enabled": True},
        "serviceMonitor": {
            "enabled": True,
            "labels": {"release": "prometheus"},
            "tlsConfig": {"serverName": "catalog.example"},
        },
        "podAnnotations": {"example.com/note": AWKWARD},
        "podLabels": {"team": "007"},
        "priorityClassName": "system-cluster-critical",
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"key": "data", "operator": "Exists"}],
        "affinity": {"podAntiAffinity": {}},
        "topologySpreadConstraints": [
            {
                "maxSkew": 1,
                "topologyKey": "zone",
                "whenUnsatisfiable": "DoNotSchedule",
                "labelSelector": {"matchLabels": {"team": "007"}},
            }
        ],
        "extraEnv": [{"name": "AWS_CA_BUNDLE", "value": "/etc/authority/ca.crt"}],
        "extraVolumes": [{"name": "authority", "configMap": {"name": "authority"}}],
        "extraVolumeMounts": [{"name": "authority", "mountPath": "/etc/authority"}],
    },
}
