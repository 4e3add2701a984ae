#pragma once

#include "growler/catalog/snapshots.h"
#include "taken_files.h"

/* The result points into the document, the name and `memory`. */
MUST_CHECK bool table_open_version(const catalog_call *call, const object_name *name,
                                   const object_row *row, const document *version, arena *memory,
                                   open_table *out, error *err);

/* As `take_up_file`. A path on storage that growler does not serve is passed over. */
MUST_CHECK bool table_take_up(const catalog_call *call, const open_table *opened, const char *path,
                              taken_files *taken, error *err);
