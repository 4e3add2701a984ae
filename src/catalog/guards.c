#include "guards.h"

#include "documents.h"
#include "janitor.h"
#include "namespace_rows.h"
#include "permits.h"
#include "resolve.h"
#include "state.h"

#define PROTECTED_PROPERTY "growler.protected"

bool check_not_protected(const catalog_call *call, store_session *session, const object_key *key,
                         const document *version, error *err)
{
    bool is_protected = false;
    TRY(key->kind == OBJECT_FUNCTION ||
        inherited_switch(call, session, version ? metadata_properties(&version->metadata) : NULL,
                         key->name.namespace_path, PROTECTED_PROPERTY, &is_protected, err));
    return !is_protected ||
           fail(err, ERROR_FORBIDDEN,
                "The %s %s is protected. Set its property " PROTECTED_PROPERTY " to false first",
                object_kind_names[key->kind], name_display(&key->name, call->memory));
}

bool table_is_pinned(const object_name *name, const pin_row *pin, arena *memory, error *err)
{
    return fail(err, ERROR_PINNED, "The table %s is pinned by the open transaction %s",
                name_display(name, memory), pin->transaction_id);
}

bool target_pins(commit_attempt *attempt, commit_target *target, const pin_rows **out, error *err)
{
    *out = &target->pins;
    TRY(!target->row.is_pinned || target->knows_pins ||
        find_live_pins(attempt->session, target->row.id, &target->pins, err));
    target->knows_pins = true;
    return true;
}

bool guard_access(catalog_call *call, const commit_target *target, const change *wanted, error *err)
{
    TRY(call_refresh(call, target->row.epoch, err));
    const char *path = target->key->name.namespace_path;
    /* A missing table may be one that the same request creates. */
    if (wanted->type == CHANGE_CREATE ||
        (!target->row.id && level_on_namespace(call, path) >= PRIVILEGE_WRITE))
        return check_namespace_access(call, path, PRIVILEGE_WRITE, "", err);
    return check_object_access(call, target->key, &target->row, PRIVILEGE_WRITE, "", err);
}

static bool guard_transaction(const catalog_call *call, const commit_target *target,
                              const change *wanted, error *err)
{
    if (wanted->type == CHANGE_CREATE)
        return fail(err, ERROR_INVALID,
                    "A table cannot be created inside a transaction. Create it first, without the "
                    "header X-Growler-Transaction");
    if (wanted->commit && wanted->commit->removes_snapshots)
        return fail(err, ERROR_INVALID,
                    "remove-snapshots cannot be done inside a transaction: the client would delete "
                    "their files at once, while the table still has them");
    return !target->row.id || target->row.namespace_id ||
           fail(err, ERROR_CONFLICT,
                "The table %s has been dropped since the transaction pinned it",
                name_display(&wanted->key.name, call->memory));
}

/* A swap that dooms a file after this look also makes this attempt lose its own. */
static bool check_not_doomed(const commit_attempt *attempt, const commit_target *target,
                             const change *wanted, error *err)
{
    const taken_files *taken = &wanted->taken_up;
    bool may_be_doomed = target->row.doomed_until_ms > attempt->now_ms - DOOM_MS ||
                         taken->lent.count || wanted->registered_file;
    if (!may_be_doomed || taken_files_check_not_doomed(attempt->session, &taken->keys, err))
        return true;
    return err->kind == ERROR_CONFLICT && wanted->registered_file &&
           fail(err, ERROR_NOT_FOUND,
                "The metadata file %s has left its table's log, and is being deleted",
                wanted->registered_file);
}

bool guard_start(commit_attempt *attempt, const catalog_call *call, commit_target *target,
                 const change *wanted, error *err)
{
    TRY(!call->transaction_id || guard_transaction(call, target, wanted, err));
    if (wanted->is_upkeep) {
        const pin_rows *pins;
        TRY(target_pins(attempt, target, &pins, err));
        if (pins->count)
            return table_is_pinned(&wanted->key.name, pins->items, attempt->memory, err);
        target->loses_to_pins = true;
    }
    return check_not_doomed(attempt, target, wanted, err);
}

/* The name of a ref of `version` whose head is among `before` and not among `after`, or NULL. */
static const char *ref_that_loses_head(const table_metadata *version, const map *before,
                                       const map *after)
{
    JSON_EACH_MEMBER (name, version->refs) {
        snapshot_ref ref;
        if (table_find_ref(version, name, &ref) && map_get_id(before, ref.snapshot_id) &&
            !map_get_id(after, ref.snapshot_id))
            return name;
    }
    return NULL;
}

static map snapshots_by_id(const table_metadata *table, arena *memory)
{
    map index = map_new(memory);
    ARRAY_EACH (item, table->snapshots)
        map_put_id(&index, item->id, item);
    return index;
}

/* A pin that is made after this look is of the base, so only the base's heads need the swap's
 * guard. */
static bool keep_pinned_heads(commit_attempt *attempt, const catalog_call *call,
                              commit_target *target, const table_metadata *next, error *err)
{
    SCOPED_ARENA(scratch);
    map before = snapshots_by_id(&target->draft.table, scratch);
    map after = snapshots_by_id(next, scratch);
    map seen = map_new(scratch);
    const pin_rows *pins;
    TRY(target_pins(attempt, target, &pins, err));
    ARRAY_EACH (pin, *pins) {
        object_row versions[] = {pin->row, pin->row};
        versions[1].commit_id = pin->base_commit_id;
        versions[1].metadata_location = pin->base_metadata_location;
        for (size_t i = 0; i < COUNT_OF(versions); i++) {
            const document *pinned = NULL;
            TRY(map_put(&seen, slice_of(versions[i].commit_id), pin) ||
                document_fetch_if_sound(call, &versions[i], scratch, &pinned, err));
            const char *ref =
                pinned ? ref_that_loses_head(&pinned->metadata.table, &before, &after) : NULL;
            if (ref)
                return fail(err, ERROR_CONFLICT,
                            "Cannot remove the snapshot %" PRId64
                            ": it is the head of %s as the open transaction %s has pinned it",
                            table_ref_head(&pinned->metadata.table, ref)->id, ref,
                            pin->transaction_id);
        }
    }
    target->loses_to_pins |=
        target->base && ref_that_loses_head(&target->base->metadata.table, &before, &after);
    return true;
}

/* A new branch asserts no head, so nothing else notices that its parent's files are being deleted.
 */
static bool check_parents_are_kept(const commit_attempt *attempt, const commit_target *target,
                                   const table_commit *commit, const table_metadata *next,
                                   error *err)
{
    if (!commit->added_snapshot_ids.count || target->row.doomed_until_ms <= attempt->now_ms)
        return true;
    SCOPED_ARENA(scratch);
    map before = snapshots_by_id(&target->draft.table, scratch);
    map after = snapshots_by_id(next, scratch);
    ARRAY_EACH (id, commit->added_snapshot_ids) {
        const snapshot *added = map_get_id(&after, *id);
        if (added && added->parent_id != NO_SNAPSHOT && !map_get_id(&after, added->parent_id) &&
            !map_get_id(&before, added->parent_id))
            return fail(err, ERROR_CONFLICT,
                        "The parent of the snapshot %" PRId64 " has been expired", *id);
    }
    return true;
}

/*
 * A library names each ref that its expiry ends, and asserts none. So one that it does not name has
 * come to that snapshot since it looked, and it would go on to delete the snapshot's files.
 */
static bool check_refs_are_kept(const table_commit *commit, const table_metadata *before,
                                const table_metadata *next, error *err)
{
    JSON_EACH_MEMBER (name, before->refs)
        if (!json_object_get(next->refs, name) && !map_get(&commit->removed_refs, slice_of(name)))
            return fail(err, ERROR_CONFLICT,
                        "Cannot remove the snapshots: one of them is now the head of %s, which the "
                        "commit does not remove",
                        name);
    return true;
}

/* A protected table may be rolled forward after a restore, as commits could have taken it there. */
static bool is_later_version(const document *present, const object_metadata *wanted)
{
    return present && wanted->kind == OBJECT_TABLE && wanted->table.uuid &&
           text_equal(present->metadata.table.uuid, wanted->table.uuid) &&
           wanted->table.last_updated_ms > present->metadata.table.last_updated_ms;
}

/* Registering over a table is also how one whose metadata is lost is mended. */
static bool properties_before(const commit_attempt *attempt, const catalog_call *call,
                              const commit_target *target, const change *wanted, const json_t **out,
                              error *err)
{
    const document *replaced = NULL;
    if (wanted->type == CHANGE_CREATE && wanted->registered_file && target->row.id)
        TRY(document_fetch_if_sound(call, &target->row, attempt->memory, &replaced, err) &&
            (is_later_version(replaced, &wanted->created) ||
             check_not_protected(call, attempt->session, target->key, replaced, err)));
    *out = wanted->type != CHANGE_CREATE ? metadata_properties(&target->draft)
           : replaced                    ? metadata_properties(&replaced->metadata)
                                         : NULL;
    return true;
}

bool guard_result(commit_attempt *attempt, const catalog_call *call, commit_target *target,
                  const change *wanted, const object_metadata *next, error *err)
{
    const json_t *before;
    TRY(properties_before(attempt, call, target, wanted, &before, err));
    if (own_properties_differ(before, metadata_properties(next)))
        TRY(target->row.id
                ? check_object_access(call, target->key, &target->row, PRIVILEGE_MANAGE,
                                      TO_CHANGE_OWN_PROPERTIES, err)
                : check_namespace_access(call, target->key->name.namespace_path, PRIVILEGE_MANAGE,
                                         TO_CHANGE_OWN_PROPERTIES, err));
    if (wanted->type != CHANGE_TABLE_COMMIT)
        return true;
    TRY(check_parents_are_kept(attempt, target, wanted->commit, &next->table, err));
    return !wanted->commit->removes_snapshots ||
           (keep_pinned_heads(attempt, call, target, &next->table, err) &&
            (!call->is_library ||
             check_refs_are_kept(wanted->commit, &target->draft.table, &next->table, err)));
}
