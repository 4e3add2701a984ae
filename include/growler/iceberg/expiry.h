#pragma once

#include "growler/iceberg/table.h"

/* The spec's retention policy. The two settings stand in for the table's `history.expire.*`. */
typedef struct {
    int64_t now_ms;
    int64_t max_snapshot_age_ms;   /* -1 for the table's */
    int64_t min_snapshots_to_keep; /* 0 for the table's */
    const map *candidates;         /* by id: no other snapshot is chosen. NULL for any. */
} expiry_rule;

typedef struct {
    text_list refs;
    ARRAY_OF(snapshot) snapshots;
} expiry_choice;

/* The choice is a copy, in `memory`. A setting that does not parse is ERROR_INVALID. */
MUST_CHECK bool table_choose_expired(const table_metadata *table, const expiry_rule *rule,
                                     arena *memory, expiry_choice *out, error *err);

/* The table without them. Without a change, `out` is the base. */
MUST_CHECK bool table_remove_expired(const table_metadata *base, const expiry_choice *chosen,
                                     int64_t now_ms, arena *memory, table_metadata *out,
                                     bool *changed, error *err);
