apiVersion: v2
name: growler
description: An Apache Iceberg REST catalog
type: application
version: 0.1.0
appVersion: "0.1.0"
keywords: [iceberg, catalog]
