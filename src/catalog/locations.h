#pragma once

#include "growler/catalog/document.h"

/* Whether the place lies strictly inside the warehouse or one of its other roots. */
bool warehouse_holds(const warehouse *house, const location *place);

/* At most 40 bytes of [A-Za-z0-9_-], whatever the name is. */
const char *safe_name(const char *name, arena *memory);

enum {
    MOST_FOLDERS = 3
};

/* The folders that an object claims: its location, and its custom data and metadata paths. */
size_t metadata_folders(const object_metadata *metadata, const char *folders[MOST_FOLDERS]);

/* Each refusal is ERROR_INVALID. They hold under races only inside LOCK_STRUCTURE. */
MUST_CHECK bool check_claim(store_session *session, const warehouse *house, const location *folder,
                            int64_t object_id, error *err);
MUST_CHECK bool check_namespace_location(store_session *session, const warehouse *house,
                                         const location *folder, error *err);

/* Whether the server may read the file for this object, whose id is 0 if it is yet to exist. */
MUST_CHECK bool check_readable(store_session *session, const warehouse *house, const location *file,
                               int64_t object_id, error *err);

typedef ARRAY_OF(location) location_list;

/* Checks the folders that `next` has and `previous`, which may be NULL, has not, and adds them to
 * `claims`. */
MUST_CHECK bool collect_claims(store_session *session, const warehouse *house,
                               const object_metadata *previous, const object_metadata *next,
                               int64_t object_id, location_list *claims, error *err);
