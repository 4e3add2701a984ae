#pragma once

#include "growler/base/text.h"

/* The rows of another program's database, that of Iceberg's JDBC catalog. Dots join a namespace. */

typedef struct {
    const char *catalog;
    const char *namespace_name;
    const char *name;
    const char *metadata_location; /* may be NULL */
    bool is_view;
} jdbc_object;

typedef struct {
    const char *catalog;
    const char *namespace_name;
    const char *key;
    const char *value; /* may be NULL */
} jdbc_property;

typedef struct {
    ARRAY_OF(jdbc_object) objects;
    ARRAY_OF(jdbc_property) properties;
} jdbc_contents;

/* Reads a PostgreSQL URI or a SQLite file. It changes and creates nothing. */
MUST_CHECK bool jdbc_read(const char *database, arena *memory, jdbc_contents *out, error *err);
