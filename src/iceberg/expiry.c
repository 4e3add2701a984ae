#include "growler/iceberg/expiry.h"

#include "builder.h"
#include "growler/iceberg/properties.h"

enum {
    DEFAULT_MAX_SNAPSHOT_AGE_MS = 5 * 24 * 60 * 60 * 1000
};

typedef struct {
    const table_metadata *table;
    int64_t now_ms;
    snapshot_ref defaults;
    map by_id;
    map kept;
    map walked;     /* to the greatest age for which its ancestry has been kept */
    map referenced; /* by a ref that stays, as its snapshot or in a branch's ancestry */
} retention;

/* A typing error must not shorten a table's history to the default. */
static bool read_setting(const table_metadata *table, const char *key, int64_t least,
                         int64_t *number, error *err)
{
    const char *text = property_text(table->properties, key, NULL);
    return !text || (text_to_int64(text, number) && *number >= least) ||
           fail(err, ERROR_INVALID,
                "The table property %s must be an integer of %" PRId64 " or more, and is \"%s\"",
                key, least, text);
}

static bool read_defaults(const table_metadata *table, const expiry_rule *rule, snapshot_ref *out,
                          error *err)
{
    *out = (snapshot_ref){
        .max_snapshot_age_ms =
            rule->max_snapshot_age_ms < 0 ? DEFAULT_MAX_SNAPSHOT_AGE_MS : rule->max_snapshot_age_ms,
        .min_snapshots_to_keep = rule->min_snapshots_to_keep ? rule->min_snapshots_to_keep : 1,
        .max_ref_age_ms = INT64_MAX,
    };
    TRY(rule->max_snapshot_age_ms >= 0 || read_setting(table, "history.expire.max-snapshot-age-ms",
                                                       0, &out->max_snapshot_age_ms, err));
    TRY(rule->min_snapshots_to_keep || read_setting(table, "history.expire.min-snapshots-to-keep",
                                                    1, &out->min_snapshots_to_keep, err));
    return read_setting(table, "history.expire.max-ref-age-ms", 0, &out->max_ref_age_ms, err);
}

/* `own` is a ref's setting, or 0. */
static bool is_within(const retention *policy, const snapshot *item, int64_t own, int64_t fallback)
{
    return item->timestamp_ms >= policy->now_ms - (own ? own : fallback);
}

static void keep_branch(retention *policy, const snapshot_ref *ref, const snapshot *head)
{
    size_t least = (size_t)(ref->min_snapshots_to_keep ? ref->min_snapshots_to_keep
                                                       : policy->defaults.min_snapshots_to_keep);
    int64_t *age = ARENA_NEW(policy->walked.memory, int64_t);
    *age =
        ref->max_snapshot_age_ms ? ref->max_snapshot_age_ms : policy->defaults.max_snapshot_age_ms;
    size_t count = 0;
    for (const snapshot *item = head; item && count < policy->table->snapshots.count;
         item = map_get_id(&policy->by_id, item->parent_id), count++) {
        if (count >= least) {
            const int64_t *earlier = map_get_id(&policy->walked, item->id);
            if (!is_within(policy, item, 0, *age) || (earlier && *earlier >= *age))
                break;
            map_put_id(&policy->walked, item->id, age);
        }
        map_put_id(&policy->kept, item->id, item);
    }

    for (const snapshot *item = head; item && !map_put_id(&policy->referenced, item->id, item);)
        item = map_get_id(&policy->by_id, item->parent_id);
}

bool table_choose_expired(const table_metadata *table, const expiry_rule *rule, arena *memory,
                          expiry_choice *out, error *err)
{
    SCOPED_ARENA(scratch);
    retention policy = {table,
                        rule->now_ms,
                        .by_id = map_new(scratch),
                        .kept = map_new(scratch),
                        .walked = map_new(scratch),
                        .referenced = map_new(scratch)};
    TRY(read_defaults(table, rule, &policy.defaults, err));
    ARRAY_EACH (item, table->snapshots)
        map_put_id(&policy.by_id, item->id, item);

    *out = (expiry_choice){0};
    JSON_EACH_MEMBER (name, table->refs) {
        snapshot_ref ref;
        const snapshot *head =
            table_find_ref(table, name, &ref) ? map_get_id(&policy.by_id, ref.snapshot_id) : NULL;
        if (!head)
            return fail(err, ERROR_INVALID, "The ref %s names no snapshot of the table", name);
        if (!text_equal(name, MAIN_BRANCH) &&
            !is_within(&policy, head, ref.max_ref_age_ms, policy.defaults.max_ref_age_ms))
            ARRAY_PUSH(memory, out->refs, text_copy(memory, name));
        else if (ref.is_tag)
            map_put_id(&policy.kept, head->id, head);
        else
            keep_branch(&policy, &ref, head);
    }

    ARRAY_EACH (item, table->snapshots) {
        bool is_young_stray = !map_get_id(&policy.referenced, item->id) &&
                              is_within(&policy, item, 0, policy.defaults.max_snapshot_age_ms);
        if (is_young_stray || map_get_id(&policy.kept, item->id) ||
            (rule->candidates && !map_get_id(rule->candidates, item->id)))
            continue;
        snapshot copy = *item;
        copy.json = slice_copy(memory, item->json);
        ARRAY_PUSH(memory, out->snapshots, copy);
    }
    return true;
}

bool table_remove_expired(const table_metadata *base, const expiry_choice *chosen, int64_t now_ms,
                          arena *memory, table_metadata *out, bool *changed, error *err)
{
    table_builder *builder = table_builder_from(base, now_ms, memory);
    ARRAY_EACH (name, chosen->refs)
        builder_remove_ref(builder, *name);
    ARRAY_EACH (item, chosen->snapshots)
        builder_remove_snapshot(builder, item->id);
    return table_builder_finish(builder, out, changed, err);
}
