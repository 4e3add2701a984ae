#pragma once

#include "growler/base/text.h"

/* Longer locations are refused, which keeps a location within a database index key. */
enum {
    LOCATION_MAX_SIZE = 2000
};

typedef enum {
    LOCATION_FILE,
    LOCATION_S3
} location_kind;

/*
 * Where a file or a folder is. `s3`, `s3a` and `s3n` are alike, and so are `file:/x`, `file:///x`
 * and `/x`. The text is taken as it stands: as in Iceberg, a `%` is not an escape.
 */
typedef struct {
    location_kind kind;
    const char *text;   /* as the client wrote it, without trailing slashes */
    const char *bucket; /* NULL for a local file */
    const char *path;   /* the object's key, or the absolute path; no trailing slash */
    /*
     * "s3://bucket/a/b/" or "file:///a/b/": the same for every spelling, and always ending in a
     * slash, so that one location contains another exactly when its key is a prefix of the other's.
     */
    const char *key;
} location;

typedef ARRAY_OF(location) location_list;

/* Refuses other schemes, relative paths, control characters, and dot segments, as ERROR_INVALID. */
MUST_CHECK bool location_parse(const char *text, arena *memory, location *out, error *err);

/* For a folder that is claimed or allowed: also refuses empty segments and `*`, `?` and `${`. */
MUST_CHECK bool location_parse_folder(const char *text, arena *memory, location *out, error *err);

/* Whether `inner` is `outer` or lies below it. */
bool location_contains(const location *outer, const location *inner);
bool location_equal(const location *left, const location *right);
