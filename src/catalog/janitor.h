#pragma once

#include "growler/catalog/catalog.h"

/* A thread for the tidying that no request should wait for. Nothing depends on its being done. */
typedef struct janitor janitor;

/* It stops when the arena ends. */
MUST_CHECK bool janitor_start(catalog *owner, arena *memory, janitor **out, error *err);

/* Deletes a metadata file that has left the object's log, if it lies in the object's own folders.
 */
void janitor_delete_metadata(janitor *self, const warehouse *house, int64_t object_id,
                             const char *path);
