#pragma once

#include "growler/catalog/catalog.h"
#include "growler/iceberg/table.h"
#include "growler/manifest/io.h"

/* A table's current version, and the means to read the files that it may read. */
typedef struct {
    int64_t id;
    object_name name;
    const char *commit_id;
    const char *metadata_file;
    int64_t rewrite_due_until_ms; /* or 0 */
    const table_metadata *table;
    manifest_io io;
} open_table;

MUST_CHECK bool catalog_open_table(const catalog_call *call, const object_name *name,
                                   open_table *out, error *err);

/* Snapshots that the server writes. Each `reply` is {"snapshot": ..., "metadata-location": ...}. */
MUST_CHECK bool catalog_create_snapshot(catalog_call *call, const object_name *name,
                                        const json_cursor *request, slice *reply, error *err);
MUST_CHECK bool catalog_roll_back(catalog_call *call, const object_name *name,
                                  const json_cursor *request, slice *reply, error *err);

/* A Parquet file that is open on the local disk. `branch` may be NULL. */
typedef struct {
    int descriptor;
    uint64_t size;
    const char *branch;
} upload;

/* Stores the file in the table's data folder and appends it. A refusal leaves no object. */
MUST_CHECK bool catalog_append_upload(catalog_call *call, const object_name *name,
                                      const upload *file, slice *reply, error *err);

/* Epoch milliseconds, a date or RFC 3339. */
MUST_CHECK bool as_of_parse(const char *text, int64_t *milliseconds, error *err);
