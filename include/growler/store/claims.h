#pragma once

#include "growler/store/objects.h"

/* A claim is a location's key, which ends in a slash. Each search is indexed. */
typedef struct {
    int64_t object_id; /* 0 where there is none */
    object_kind kind;
    object_name name;
} claim_owner;

/* The live object, other than `except_id`, with a claim on the key or on a folder above it. */
MUST_CHECK bool store_find_claim_over(store_session *session, const char *key, int64_t except_id,
                                      claim_owner *owner, error *err);

/* As that, for a claim below the key. */
MUST_CHECK bool store_find_claim_under(store_session *session, const char *key, int64_t except_id,
                                       claim_owner *owner, error *err);

/* The path of a namespace whose location is the key or lies below it, or NULL. */
MUST_CHECK bool store_find_namespace_under(store_session *session, const char *key,
                                           const char **path, error *err);

/* These need LOCK_STRUCTURE. Dropped objects yield their overlapping claims, and their purges. */
MUST_CHECK bool store_add_claim(store_session *session, const char *key, int64_t object_id,
                                error *err);
MUST_CHECK bool store_release_claims(store_session *session, int64_t object_id, error *err);
