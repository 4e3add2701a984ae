#pragma once

#include "growler/catalog/catalog.h"

/* Each `reply` is the JSON of the REST spec's answer. */

/* Creates the missing namespaces above it too. */
MUST_CHECK bool catalog_create_namespace(catalog_call *call, const json_cursor *request,
                                         slice *reply, error *err);
MUST_CHECK bool catalog_load_namespace(const catalog_call *call, const char *path, slice *reply,
                                       error *err);
MUST_CHECK bool catalog_update_namespace(catalog_call *call, const char *path,
                                         const json_cursor *request, slice *reply, error *err);
MUST_CHECK bool catalog_drop_namespace(catalog_call *call, const char *path, error *err);

/* The top level is below "". */
MUST_CHECK bool catalog_list_namespaces(const catalog_call *call, const char *parent,
                                        name_page *page, error *err);
