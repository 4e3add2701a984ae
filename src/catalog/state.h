#pragma once

#include "growler/base/cache.h"
#include "growler/catalog/catalog.h"
#include "growler/catalog/names.h"

struct catalog {
    catalog_options options;
    cache *immutables;
    struct commit_queues *queues;
    struct janitor *cleaner;
    struct planners *planning;
};

#define CALL_SESSION(name, call)                                                                   \
    STORE_SESSION(name, (call)->owner->options.database, (call)->memory)

/* The call's answer, to be stored under its key. */
keyed_outcome call_outcome(const catalog_call *call, int64_t object_id, const char *body);

/* Writes the record of a change that swaps no pointer, with the call's answer, and commits. */
MUST_CHECK bool call_commit(catalog_call *call, store_session *session, commit_record record,
                            const char *body, error *err);

/* Each sets the error, in the reference's words, and returns false. */
MUST_CHECK bool no_such_namespace(const char *path, arena *memory, error *err);
MUST_CHECK bool no_such_object(const object_key *key, arena *memory, error *err);

/* Whether the row is the object that the key names, and not merely one that has its name. */
bool row_matches(const object_row *row, const object_key *key);

/* Whether a new object can take the name. */
MUST_CHECK bool check_name_is_free(const object_key *key, const object_row *row, arena *memory,
                                   error *err);

/* "Table", "View" or "Function". */
const char *kind_title(object_kind kind);
