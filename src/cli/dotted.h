#pragma once

#include "growler/catalog/names.h"
#include "invocation.h"

/*
 * Names as people write them: parts between dots, with backticks around a part that holds a dot or
 * a backtick, and a backtick doubled inside those. A path has the parts as a namespace's path has.
 */

MUST_CHECK bool dotted_parse(const char *text, arena *memory, const char **path, error *err);
MUST_CHECK bool dotted_parse_object(const char *text, arena *memory, object_name *name, error *err);

void dotted_append(buffer *out, const char *part);
const char *dotted_format(const char *path, arena *memory);

/* Quoted if need be, for a command that people are to paste. */
const char *shell_word(const char *text, arena *memory);

object_name path_split(const char *path, arena *memory);
const char *path_join(const object_name *name, arena *memory);
json_t *path_to_json(const char *path, arena *memory);
json_t *name_to_json(const object_name *name, arena *memory); /* `namespace` and `name` */

typedef enum {
    THING_TABLE,
    THING_VIEW,
    THING_NAMESPACE,
} thing_kind;
extern const char *const thing_kind_names[];

/* `root` is the invocation's `spec` or `own`. */
const char *thing_route(const char *root, thing_kind kind, const char *path, arena *memory);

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
