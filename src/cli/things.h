#pragma once

#include "dotted.h"
#include "invocation.h"

/* What a name stands for on the server, and the routes to it. */

typedef enum {
    THING_TABLE,
    THING_VIEW,
    THING_NAMESPACE,
} thing_kind;
extern const char *const thing_kind_names[];

/* `root` is the invocation's `spec` or `own`. */
const char *thing_route(const char *root, thing_kind kind, const char *path, arena *memory);

/* The route that loads it. A table comes with only the snapshots that its refs name. */
const char *thing_brief_route(const char *root, thing_kind kind, const char *path, arena *memory);

/* The route of the table that the first argument names. */
MUST_CHECK bool table_route(const invocation *call, const char *root, const char **route,
                            error *err);

typedef struct {
    thing_kind kind;
    const char *path;
    const char *shown;
    const char *route; /* under /v1 */
} named_thing;

/* Asks what the name is: a table, a view or a namespace, in that order, or what --type says. */
MUST_CHECK bool thing_find(const invocation *call, const char *text, named_thing *out, error *err);

/* Narrows a list to a namespace or a table, which may have been dropped. `text` may be NULL. */
MUST_CHECK bool narrow_to_name(const invocation *call, const char *text, const char **route,
                               error *err);
