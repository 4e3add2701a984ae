#include "lake.h"

static data_file position_deletes(const char *name, const char *lowest, const char *highest)
{
    data_file file = lake_file(name);
    file.content = CONTENT_POSITION_DELETES;
    file.record_count = 3;
    if (lowest) {
        column_stats paths = {DELETED_PATH_FIELD_ID, ABSENT,           ABSENT, ABSENT, ABSENT,
                              slice_of(lowest),      slice_of(highest)};
        file.columns = arena_copy(memory, &paths, 1, sizeof paths);
        file.column_count = 1;
    }
    return file;
}

static data_file vector(const char *referenced, int64_t offset)
{
    data_file file = position_deletes("vectors", NULL, NULL);
    file.format = FORMAT_PUFFIN;
    file.referenced_data_file = referenced;
    file.content_offset = offset;
    file.content_size = 40;
    return file;
}

TEST(a_removal_rewrites_only_the_manifest_of_the_file)
{
    test_lake *lake = lake_new(3, "");
    lake_change(lake, "a b c", "");
    lake_change(lake, "d", "");
    lake_change(lake, "e", "b");
    ck_assert_str_eq(lake_entries(lake),
                     "a E 1/1 #0, b D 3/1 #10, c E 1/1 #20, d A 2/2 #30, e A 3/3 #40");
    ck_assert_str_eq(lake_summary(lake, "manifests-kept"), "1");
    ck_assert_str_eq(lake_summary(lake, "deleted-records"), "10");
    ck_assert_str_eq(lake_summary(lake, "total-files-size"), "400");
    ck_assert_str_eq(lake_summary(lake, "changed-partition-count"), "1");
}

TEST(an_emptied_manifest_lasts_for_one_snapshot)
{
    test_lake *lake = lake_new(2, "");
    lake_change(lake, "a", "");
    lake_change(lake, "", "a");
    ck_assert_str_eq(lake_entries(lake), "a D 2/1");
    lake_change(lake, "a", "");
    ck_assert_str_eq(lake_entries(lake), "a A 3/3");
}

TEST(of_two_removals_of_a_file_the_second_conflicts)
{
    test_lake *lake = lake_new(2, "");
    lake_change(lake, "a b", "");
    staged_snapshot *late = lake_stage(lake, lake_request(lake, "c", "b a"));
    lake_change(lake, "", "a");
    ASSERT_FAILS(lake_land(lake, late, MAIN_BRANCH), ERROR_CONFLICT, "s3://b/a");
    ck_assert_int_eq(lake_file_count(lake), 4);
}

TEST(only_deletes_of_the_removed_file_alone_go_with_it)
{
    test_lake *lake = lake_new(2, "");
    lake_change(lake, "a b", "");
    data_file deletes[] = {position_deletes("of-a", "s3://b/a", "s3://b/a"),
                           position_deletes("of-b", "s3://b/b", "s3://b/b"),
                           position_deletes("of-both", "s3://b/a", "s3://b/b"),
                           position_deletes("of-any", NULL, NULL),
                           position_deletes("refers", NULL, NULL),
                           position_deletes("equal", "s3://b/a", "s3://b/a")};
    deletes[4].referenced_data_file = "s3://b/a";
    deletes[5].content = CONTENT_EQUALITY_DELETES;
    lake_add_deletes(lake, deletes, COUNT_OF(deletes));

    ASSERT_FAILS(lake_commit(lake, lake_request(lake, "", "of-a")), ERROR_CONFLICT, "data file");
    lake_change(lake, "", "s3a://b/a");
    ck_assert_str_eq(lake_entries(lake), "a D 4/1, b E 1/1, equal E 2/2, of-a D 4/2, of-any E 2/2, "
                                         "of-b E 2/2, of-both E 2/2, refers D 4/2");
    ck_assert_str_eq(lake_summary(lake, "removed-position-delete-files"), "2");
    ck_assert_str_eq(lake_summary(lake, "removed-position-deletes"), "6");
    ck_assert_str_eq(lake_summary(lake, "total-delete-files"), "4");
}

TEST(a_vector_goes_with_its_file_and_the_rest_of_the_puffin_file_stays)
{
    test_lake *lake = lake_new(3, "");
    lake_change(lake, "a b", "");
    lake_add_deletes(lake, (data_file[]){vector("s3://b/a", 4), vector("s3://b/b", 44)}, 2);
    lake_change(lake, "", "a");
    ck_assert_str_eq(lake_entries(lake), "a D 3/1 #0, b E 1/1 #10, vectors D 3/2, vectors E 2/2");
    ck_assert_str_eq(lake_summary(lake, "removed-dvs"), "1");
    ck_assert_str_eq(lake_summary(lake, "removed-files-size"), "140");
}

TEST(a_replace_may_not_bring_deleted_rows_back)
{
    test_lake *lake = lake_new(3, "");
    lake_change(lake, "a", "");
    lake_add_deletes(lake, (data_file[]){vector("s3://b/a", 4)}, 1);
    snapshot_request *request = lake_request(lake, "b", "a");
    request->operation = OPERATION_REPLACE;
    ASSERT_FAILS(lake_commit(lake, request), ERROR_INVALID, "10 records in place of 7");
    ((data_file *)request->added)->record_count = 7;
    ASSERT_OK(lake_commit(lake, request));
    ck_assert_str_eq(lake_entries(lake), "a D 3/1 #0, b A 3/3 #10, vectors D 3/2");
}
