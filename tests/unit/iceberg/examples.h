#pragma once

/* Parts of documents, with each member that the table spec gives them. See members.h. */

#define EXAMPLE_UUID "'f79c3e09-677c-4bbd-a479-3f349cb785e7'"

#define EXAMPLE_SCHEMA                                                                             \
    "{'type': 'struct', 'schema-id!': 0, 'identifier-field-ids?': [1], 'fields': ["                \
    "{'id': 1, 'name': 'id', 'type': 'long', 'required': true, 'doc?': 'the key'},"                \
    "{'id': 2, 'name': 'tags', 'required': false, 'type': {'type': 'list', 'element-id': 4, "      \
    "'element': 'string', 'element-required': true}},"                                             \
    "{'id': 3, 'name': 'counts', 'required': false, 'type': {'type': 'map', 'key-id': 5, "         \
    "'key': 'string', 'value-id': 6, 'value': 'int', 'value-required': false}}]}"

#define EXAMPLE_SPEC                                                                               \
    "{'spec-id!': 0, 'fields': ["                                                                  \
    "{'source-id': 1, 'field-id!': 1000, 'name': 'part', 'transform': 'bucket[4]'}]}"

#define EXAMPLE_SORT_ORDER                                                                         \
    "{'order-id!': 1, 'fields': ["                                                                 \
    "{'source-id': 1, 'transform': 'identity', 'direction': 'asc', 'null-order': 'nulls-last'}]}"

/* The spec requires a summary from version 2 on, but the Java reference reads one without. */
#define EXAMPLE_SNAPSHOT(id, parent, sequence_number)                                              \
    "{'snapshot-id': " #id ", 'parent-snapshot-id?': " #parent                                     \
    ", 'sequence-number!': " #sequence_number                                                      \
    ", 'timestamp-ms': 1700000000000, 'manifest-list': 's3://b/t/l.avro', 'schema-id?': 0, "       \
    "'summary?': {'operation?': 'append'}, 'first-row-id!': 5, 'added-rows!': 0, 'key-id?': 'k'}"

#define EXAMPLE_RETENTION                                                                          \
    "'min-snapshots-to-keep?': 1, 'max-snapshot-age-ms?': 2, 'max-ref-age-ms?': 3"

#define EXAMPLE_STATISTICS                                                                         \
    "{'snapshot-id': 7, 'statistics-path': 's3://b/t/s.puffin', 'file-size-in-bytes': 9, "         \
    "'file-footer-size-in-bytes': 4, 'blob-metadata': [{'type': 'apache-datasketches-theta-v1', "  \
    "'snapshot-id': 7, 'sequence-number': 1, 'fields': [1], 'properties?': {'ndv?': '3'}}]}"

#define EXAMPLE_PARTITION_STATISTICS                                                               \
    "{'snapshot-id': 7, 'statistics-path': 's3://b/t/p.parquet', 'file-size-in-bytes': 9}"

#define EXAMPLE_KEY                                                                                \
    "{'key-id': 'k', 'encrypted-key-metadata': 'AAE=', 'encrypted-by-id?': 'master', "             \
    "'properties?': {'made-by?': 'us'}}"

#define EXAMPLE_TABLE                                                                              \
    "{'format-version': 3, 'table-uuid': " EXAMPLE_UUID ", 'location': 's3://b/t', "               \
    "'last-sequence-number': 1, 'last-updated-ms': 1700000000000, 'last-column-id': 6, "           \
    "'next-row-id': 5, 'properties?': {'owner?': 'ann'}, "                                         \
    "'schemas': [" EXAMPLE_SCHEMA "], 'current-schema-id': 0, "                                    \
    "'partition-specs': [" EXAMPLE_SPEC "], 'default-spec-id': 0, 'last-partition-id': 1000, "     \
    "'sort-orders': [" EXAMPLE_SORT_ORDER "], 'default-sort-order-id': 1, "                        \
    "'snapshots!': [" EXAMPLE_SNAPSHOT(                                                            \
        7, 6, 1) "], 'current-snapshot-id!': 7, "                                                  \
                 "'refs?': {'main?': {'snapshot-id': 7, 'type': 'branch', " EXAMPLE_RETENTION      \
                 "}}, "                                                                            \
                 "'snapshot-log?': [{'snapshot-id': 7, 'timestamp-ms': 1700000000000}], "          \
                 "'metadata-log?': [{'metadata-file': 's3://b/t/0.json', 'timestamp-ms': "         \
                 "1700000000000}], "                                                               \
                 "'statistics?': [" EXAMPLE_STATISTICS "], "                                       \
                 "'partition-statistics?': [" EXAMPLE_PARTITION_STATISTICS "], "                   \
                 "'encryption-keys?': [" EXAMPLE_KEY "]}"
