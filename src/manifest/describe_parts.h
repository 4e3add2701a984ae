#pragma once

#include "growler/manifest/describe.h"
#include "growler/parquet/footer.h"
#include "name_mapping.h"

/* Errors here are ERROR_INVALID, in words that follow the file's name and a colon. */

/* What is recorded of a column. */
typedef struct {
    bool has_counts;
    size_t bound_length; /* 0 for no bounds, SIZE_MAX for whole ones */
} metrics_mode;

/* The table as a destination for files. Once built it is only read, by any thread. */
typedef struct {
    const table_metadata *table;
    schema columns;
    partition_spec spec;
    map modes; /* by field id; a column that is absent gets no statistics */
    /* NULL if the table's mapping is broken, which matters only to a file without field ids. */
    const mapped_field *mapping;
    error mapping_error;
} destination;

/* A file whose columns have been paired with the table's. */
typedef struct {
    const destination *target;
    const parquet_footer *footer;
    map nodes; /* the file's node for each field id that it has */
    bool by_name;
    arena *scratch;
} matched_file;

MUST_CHECK bool describe_read_range(int descriptor, uint64_t offset, size_t size, arena *memory,
                                    slice *bytes, error *err);

/* One id anywhere makes Java's readers ignore the name mapping. */
bool describe_has_field_ids(const parquet_node *group);

/* Whether it is a reserved column that a rewrite carries over in a version 3 table. */
bool describe_is_row_lineage(const parquet_node *node);

/* Each finds the members of a list or a map, or refuses a layout that readers cannot read. */
MUST_CHECK bool describe_list_element(const parquet_node *list, arena *scratch,
                                      const parquet_node **element, error *err);
MUST_CHECK bool describe_map_pair(const parquet_node *group, arena *scratch,
                                  const parquet_node **pair, error *err);

/* The name of the Iceberg type nearest to a leaf's, or NULL. It may yet fail the check below. */
const char *describe_nearest_type(const parquet_node *node, arena *scratch);

MUST_CHECK bool describe_match_columns(const destination *target, const parquet_footer *footer,
                                       arena *scratch, matched_file *out, error *err);

/* Whether Iceberg's readers read this leaf correctly as that column, which is not nested. */
MUST_CHECK bool describe_check_type(const parquet_node *node, const field *column, arena *scratch,
                                    error *err);

/* A bound of a leaf that has passed that check. Bytes are not copied. */
value describe_bound(const parquet_node *node, const data_type *type, slice bound);

/* Reads the `write.metadata.metrics.*` properties into the destination's modes. */
MUST_CHECK bool describe_load_modes(destination *target, arena *memory, error *err);

/* Each fills its part of `out`, which keeps nothing of the footer. */
void describe_statistics(const matched_file *file, arena *memory, data_file *out);
MUST_CHECK bool describe_partition(const matched_file *file, arena *memory, data_file *out,
                                   error *err);
