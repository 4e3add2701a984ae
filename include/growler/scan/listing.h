#pragma once

#include "growler/iceberg/expression.h"
#include "growler/manifest/data_file.h"
#include "growler/manifest/io.h"

/* One page of what a snapshot holds. Positions are stable, since a snapshot never changes. */
typedef struct {
    const manifest_io *io;
    const table_metadata *table;
    const snapshot *target;
    const expression *filter; /* NULL for every file */
    slice filter_text;        /* that it was parsed from, under the current schema */
    uint64_t start;           /* 0, or the `next` of the page before */
    size_t limit;             /* SIZE_MAX for everything */
} listing_page;

/* Each writes items into the array that is open in `out`. `next` is 0 after the last page. */

/* The live data files that the filter may match. */
MUST_CHECK bool listing_write_files(const listing_page *page, buffer *out, uint64_t *next,
                                    error *err);

/* The totals of those files, and of delete files, in each partition that has one, by spec id and
 * then by value. */
MUST_CHECK bool listing_write_partitions(const listing_page *page, buffer *out, uint64_t *next,
                                         error *err);
