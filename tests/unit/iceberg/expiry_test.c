/* The expected choices follow "Snapshot Retention Policy" in the table spec. */

#include "growler/iceberg/expiry.h"
#include "growler/iceberg/table_commit.h"
#include "unit.h"

enum {
    DAY = 24 * 60 * 60 * 1000
};
static const int64_t NOW = 1700000000000;

/* Snapshot N is 10 - N days old. Main is 1-2-3-4-9; 5-6 fork from 2, and 8 from 1. */
static table_metadata table_with(const char *more_updates)
{
    static const int parents[][2] = {{1, -1}, {2, 1}, {3, 2}, {4, 3},
                                     {5, 2},  {6, 5}, {8, 1}, {9, 4}};
    buffer updates = buffer_new(memory);
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        buffer_printf(
            &updates,
            "{'action': 'add-snapshot', 'snapshot': {'snapshot-id': %d, 'parent-snapshot-id': %d, "
            "'sequence-number': %d, 'timestamp-ms': %" PRId64 ", 'manifest-list': 'l'}},",
            parents[i][0], parents[i][1], parents[i][0], NOW - (int64_t)(10 - parents[i][0]) * DAY);
    table_commit commit;
    table_metadata table;
    ASSERT_OK(table_commit_parse(
        unit_json("{'requirements': [], 'updates': ["
                  "{'action': 'add-schema', 'schema': {'type': 'struct', 'fields': []}}, "
                  "{'action': 'set-current-schema', 'schema-id': -1},"
                  "{'action': 'add-spec', 'spec': {'fields': []}}, {'action': 'set-default-spec', "
                  "'spec-id': -1},"
                  "{'action': 'add-sort-order', 'sort-order': {'order-id': 0, 'fields': []}}, "
                  "{'action': 'set-default-sort-order', 'sort-order-id': -1},"
                  "{'action': 'set-location', 'location': 's3://b/t'},"
                  "%s {'action': 'set-snapshot-ref', 'ref-name': 'main', 'type': 'branch', "
                  "'snapshot-id': 9} %s]}",
                  updates.data, more_updates),
        memory, &commit, err));
    ASSERT_OK(table_commit_create(&commit, "f79c3e09-677c-4bbd-a479-3f349cb785e7", NOW, memory,
                                  &table, err));
    return table;
}

static const char *chosen(const char *more_updates, expiry_rule rule)
{
    table_metadata table = table_with(more_updates);
    expiry_choice choice;
    table_metadata next;
    bool changed;
    rule.now_ms = NOW;
    ASSERT_OK(table_choose_expired(&table, &rule, memory, &choice, err) &&
              table_remove_expired(&table, &choice, NOW, memory, &next, &changed, err));
    ck_assert_uint_eq(next.snapshots.count + choice.snapshots.count, table.snapshots.count);

    buffer out = buffer_new(memory);
    ARRAY_EACH (name, choice.refs)
        buffer_printf(&out, "%s ", *name);
    ARRAY_EACH (item, choice.snapshots)
        buffer_integer(&out, item->id);
    return buffer_slice(&out).data;
}

static const expiry_rule TABLES_OWN = {.max_snapshot_age_ms = -1};

#define REF(name, type, id, more)                                                                  \
    ", {'action': 'set-snapshot-ref', 'ref-name': '" name "', 'type': '" type                      \
    "', 'snapshot-id': " #id more "}"
#define SETTING(key, text)                                                                         \
    ", {'action': 'set-properties', 'updates': {'history.expire." key "': '" text "'}}"

TEST(by_default_five_days_stay_on_and_off_a_branch)
{
    ck_assert_str_eq(chosen("", TABLES_OWN), "1234");
    ck_assert_str_eq(chosen("", (expiry_rule){.max_snapshot_age_ms = 0}), "1234568");
    ck_assert_str_eq(chosen(SETTING("min-snapshots-to-keep", "3"), TABLES_OWN), "12");
    ck_assert_str_eq(chosen(SETTING("min-snapshots-to-keep", "3"),
                            (expiry_rule){.max_snapshot_age_ms = -1, .min_snapshots_to_keep = 2}),
                     "123");
}

TEST(a_refs_own_settings_come_before_the_rule)
{
    expiry_rule all = {.max_snapshot_age_ms = 0};
    ck_assert_str_eq(
        chosen(REF("b", "branch", 6, ", 'min-snapshots-to-keep': 3") REF("t", "tag", 3, ""), all),
        "148");
    ck_assert_str_eq(chosen(REF("b", "branch", 6, ", 'max-snapshot-age-ms': 1"), TABLES_OWN),
                     "12345");
}

TEST(old_refs_go_but_never_main)
{
    ck_assert_str_eq(chosen(REF("t", "tag", 3, ", 'max-ref-age-ms': 1000"), TABLES_OWN), "t 1234");
    ck_assert_str_eq(chosen(REF("b", "branch", 6, "") SETTING("max-ref-age-ms", "1"),
                            (expiry_rule){.max_snapshot_age_ms = 0}),
                     "b 1234568");
}

TEST(only_candidates_are_chosen_and_a_mistyped_setting_stops_all)
{
    map candidates = map_new(memory);
    map_put_id(&candidates, 2, &candidates);
    map_put_id(&candidates, 9, &candidates);
    ck_assert_str_eq(chosen("", (expiry_rule){.candidates = &candidates}), "2");

    table_metadata table = table_with(SETTING("max-snapshot-age-ms", "30d"));
    ASSERT_FAILS(table_choose_expired(&table, &TABLES_OWN, memory, &(expiry_choice){0}, err),
                 ERROR_INVALID, "history.expire.max-snapshot-age-ms");
}
