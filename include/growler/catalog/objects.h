#pragma once

#include "growler/catalog/document.h"

/* What tables, views and functions have in common. Requests are the REST spec's. */

MUST_CHECK bool catalog_load(const catalog_call *call, object_kind kind, const object_name *name,
                             const document **out, error *err);
MUST_CHECK bool catalog_check_exists(const catalog_call *call, object_kind kind,
                                     const object_name *name, error *err);
MUST_CHECK bool catalog_list(const catalog_call *call, object_kind kind, const char *namespace_path,
                             name_page *page, error *err);

/* The latest version of an object, also of one that has been renamed or dropped. */
MUST_CHECK bool catalog_load_by_id(const catalog_call *call, int64_t id, const document **out,
                                   error *err);

MUST_CHECK bool catalog_rename(catalog_call *call, object_kind kind, const json_cursor *request,
                               error *err);

/* Marks the row and notes whether a purge was asked for. No file is deleted. */
MUST_CHECK bool catalog_drop(catalog_call *call, object_kind kind, const object_name *name,
                             bool purge, error *err);

/* Drops a table and gives up its locations. `out` is its last version. */
MUST_CHECK bool catalog_unregister(catalog_call *call, const object_name *name,
                                   const document **out, error *err);
