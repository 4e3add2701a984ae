#pragma once

#include "growler/storage/location.h"

/*
 * Files on the local disk and on S3, chosen by each location's kind. Safe for many threads. Every
 * call has a deadline and retries what is worth retrying. Errors name the location, never a secret:
 *
 *   ERROR_NOT_FOUND       no such file
 *   ERROR_ALREADY_EXISTS  a put found another file there
 *   ERROR_TOO_LARGE       the file is past the caller's limit
 *   ERROR_UNAVAILABLE     unreachable, too slow or overloaded; the disk is full
 *   ERROR_STORAGE         wrong or missing keys, no permission, no such bucket
 */
typedef struct storage storage;

/* Any text may be NULL. Without an endpoint it is AWS; with one, addressing is path-style. */
typedef struct {
    const char *endpoint;
    const char *region;
    const char *access_key_id;
    const char *secret_access_key;
    const char *session_token;
    const char *ca_bundle;
    int64_t timeout_ms; /* for one call with its retries, longer while a large body still moves */
} storage_options;

/* Contacts nothing. The storage ends with the arena. Call before any thread starts. */
MUST_CHECK bool storage_open(const storage_options *options, arena *memory, storage **out,
                             error *err);

/* Checks that the folder can be reached with these keys. Creates a missing local one. */
MUST_CHECK bool storage_probe(storage *files, const location *folder, error *err);

MUST_CHECK bool storage_get(storage *files, const location *file, size_t limit, arena *memory,
                            slice *bytes, error *err);

/* The last `size` bytes, or the whole of a shorter file, in one request. */
MUST_CHECK bool storage_get_tail(storage *files, const location *file, size_t size, arena *memory,
                                 slice *bytes, uint64_t *file_size, error *err);

MUST_CHECK bool storage_stat(storage *files, const location *file, uint64_t *file_size, error *err);

/* Writes a new file, which is durable on return. It never replaces one. */
MUST_CHECK bool storage_put(storage *files, const location *file, slice bytes, error *err);

/* As `storage_put`, from the first `size` bytes of an open file, which are not held in memory. */
MUST_CHECK bool storage_put_from(storage *files, const location *file, int descriptor,
                                 uint64_t size, error *err);

/* A file that is already gone is success. */
MUST_CHECK bool storage_delete(storage *files, const location *file, error *err);
