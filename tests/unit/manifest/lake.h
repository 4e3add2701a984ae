#pragma once

#include "growler/manifest/manifest.h"
#include "growler/manifest/staging.h"
#include "unit.h"

/*
 * A table in a temporary folder that ends with the test. Its columns are `id` long, `kind` string,
 * `score` double and `count` int. Spec 0 is unpartitioned, and spec 1 is by `kind`.
 */
typedef struct {
    const char *folder;
    manifest_io io;
    table_metadata table;
    int64_t last_snapshot_id;
} test_lake;

/* `properties` is the inside of a JSON object, with single quotes. */
test_lake *lake_new(int format_version, const char *properties);

/* Starts again with an empty cache, as another replica would. */
void lake_forget(test_lake *lake);

/* How many files the folder holds. */
size_t lake_file_count(const test_lake *lake);

/* A file of 10 records and 100 bytes under spec 0. A name without a slash goes in `s3://b/`. */
data_file lake_file(const char *name);

/* Takes names with spaces between them. The operation follows from which are given. */
snapshot_request *lake_request(test_lake *lake, const char *added, const char *removed);

staged_snapshot *lake_stage(test_lake *lake, const snapshot_request *request);

/* Builds the snapshot and moves the branch in `lake->table`. Nothing is written. */
MUST_CHECK bool lake_build(test_lake *lake, staged_snapshot *staged, const char *branch,
                           pending_files *pending);

/* Each takes a snapshot through all the remaining steps, as the commit path does. */
MUST_CHECK bool lake_land(test_lake *lake, staged_snapshot *staged, const char *branch);
MUST_CHECK bool lake_commit(test_lake *lake, const snapshot_request *request);
void lake_change(test_lake *lake, const char *added, const char *removed);

/* Commits a snapshot that adds delete files of spec 0, as an engine would. */
void lake_add_deletes(test_lake *lake, const data_file *files, size_t count);

const snapshot *lake_head(const test_lake *lake);
manifest_list lake_manifests(const test_lake *lake);
const char *lake_summary(const test_lake *lake, const char *key); /* "" when absent */

/*
 * The head's entries, sorted, each as "name STATUS snapshot/sequence number", and then "#" and the
 * first row id if it has one: "a E 1/1 #0, b A 2/2 #10". The status is A, E or D.
 */
const char *lake_entries(const test_lake *lake);
