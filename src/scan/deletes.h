#pragma once

#include "growler/scan/pruning.h"

/* A data file of a page, copied out of its manifest so that the manifest can be let go. */
typedef struct {
    slice json;
    const char *path;
    int64_t sequence_number;
    const partition_spec *spec;
    const value *partition;
    data_file statistics; /* only its columns, and only where there are deletes */

    ARRAY_OF(struct matched_delete *) position_deletes;
    ARRAY_OF(struct matched_delete *) equality_deletes;
    struct matched_delete *vector; /* it holds all of the file's position deletes */
} planned_file;

typedef struct matched_delete {
    slice json;
    int64_t index; /* in the page's `delete-files`; -1 until it is listed there */
} matched_delete;

typedef ARRAY_OF(planned_file) planned_files;

/* Streams the snapshot's delete manifests past the files, and gives each the deletes that apply to
 * it. */
MUST_CHECK bool deletes_match(const manifest_io *io, pruner *pruning, manifest_list manifests,
                              planned_files *files, arena *memory, error *err);
