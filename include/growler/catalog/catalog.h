#pragma once

#include "growler/base/json.h"
#include "growler/storage/storage.h"
#include "growler/store/commits.h"

#define DEFAULT_WAREHOUSE "default"

typedef struct catalog catalog;

typedef struct {
    int64_t id;
    const char *name;
    location root;
    ARRAY_OF(location) other_roots; /* where else its tables may live */
    storage *files;
} warehouse;

typedef struct {
    store *database;
    warehouse default_warehouse; /* the catalog fills in its id and name */
    size_t cache_size;
    size_t max_metadata_size;
    int64_t commit_timeout_ms;
    int64_t idempotency_lifetime_ms;
    const char *scan_planning_mode; /* "client" or "server", or NULL to let clients choose */
    size_t plan_page_size;
    int64_t plan_lifetime_ms;
    int64_t plan_async_after_ms; /* 0 if a plan's reply always waits for it */
} catalog_options;

/* The catalog ends with the arena, once it has finished the deletions that it owes. */
MUST_CHECK bool catalog_open(const catalog_options *options, arena *memory, catalog **out,
                             error *err);

MUST_CHECK bool catalog_check_ready(catalog *self, error *err);
MUST_CHECK bool catalog_find_warehouse(const catalog *self, const char *name, const warehouse **out,
                                       error *err);

/* One request, as the catalog sees it. Results live in `memory`. */
typedef struct {
    catalog *owner;
    const warehouse *house;
    arena *memory;
    const char *body_hash;       /* of a change; a resend has the same */
    const char *idempotency_key; /* or NULL */
    const char *request_hash;    /* what the key is bound to */

    /* Set by a change: the object whose metadata is its answer, and whether its key is stored. */
    int64_t answer_object_id;
    bool outcome_recorded;
} catalog_call;

/* The stored answer to the call's key; `out->key` is NULL without one. Another request's is an
 * error. */
MUST_CHECK bool catalog_find_outcome(const catalog_call *call, keyed_outcome *out, error *err);

/* Stores the answer of a call that changed nothing. ERROR_KEY_TAKEN if there is one already. */
MUST_CHECK bool catalog_record_outcome(const catalog_call *call, int error_status, const char *body,
                                       error *err);
