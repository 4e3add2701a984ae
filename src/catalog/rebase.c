#include "rebase.h"

#include "commit_metrics.h"
#include "growler/catalog/snapshots.h"
#include "right_of_way.h"
#include "state.h"

#define REBASE_PROPERTY "growler.rebase-appends"

bool commit_staged(catalog_call *call, change *wanted, answer_kind answer, error *err)
{
    /* Orphan removal that is forced to take young files could take these too. */
    text_list manifests = snapshot_staged_paths(wanted->staged, call->memory);
    ARRAY_EACH (path, manifests) {
        location file;
        error elsewhere;
        if (location_parse(*path, call->memory, &file, &elsewhere))
            ARRAY_PUSH(call->memory, wanted->taken_up.keys, file.key);
    }

    right_of_way_give(call, wanted->opened);
    bool committed = commit_changes(call, wanted, 1, answer, err);
    if (committed || err->kind != ERROR_OUTCOME_UNKNOWN)
        snapshot_settle(&wanted->opened->io, wanted->staged, committed && wanted->applied);
    return committed;
}

/* A commit that also changes the branch's retention is more than an append. */
static bool keeps_retention(const table_metadata *table, const char *branch,
                            const snapshot_ref *wanted)
{
    snapshot_ref present = {0};
    (void)table_find_ref(table, branch, &present);
    return wanted->min_snapshots_to_keep == present.min_snapshots_to_keep &&
           wanted->max_snapshot_age_ms == present.max_snapshot_age_ms &&
           wanted->max_ref_age_ms == present.max_ref_age_ms;
}

bool rebase_append(catalog_call *call, change *refused, error *err)
{
    snapshot append;
    const char *branch;
    snapshot_ref ref;
    open_table opened;
    bool allowed;
    error problem;
    TRY(table_commit_is_append(refused->commit, call->memory, &append, &branch, &ref));
    if (!catalog_open_table(call, &refused->key.name, &opened, &problem) ||
        !catalog_table_switch(call, &opened, REBASE_PROPERTY, &allowed, &problem)) {
        if (problem.kind == ERROR_UNAVAILABLE)
            *err = problem;
        return false;
    }
    TRY(allowed && keeps_retention(opened.table, branch, &ref));

    /* One that has landed is judged again, as a resend. If it has since expired, it must not land
     * twice. */
    CALL_SESSION(session, call);
    commit_record landed;
    if (!store_find_landed_commit(&session, call->house->id, &refused->key.name, call->body_hash,
                                  &landed, &problem)) {
        *err = problem;
        return false;
    }
    if (landed.commit_id)
        return commit_changes(call, refused, 1, ANSWER_METADATA, err);

    change wanted = {
        .type = CHANGE_SNAPSHOT,
        .key = refused->key,
        .commit = refused->commit,
        .branch = branch,
        .snapshot_id = append.id,
        .opened = &opened,
    };
    if (!table_find_snapshot(opened.table, append.id) &&
        table_commit_check(refused->commit, opened.table, branch, &problem) &&
        !snapshot_stage_rebase(&opened.io, opened.table, &append, branch, call->memory,
                               &wanted.staged, err) &&
        err->kind == ERROR_UNAVAILABLE)
        return false;

    /* It may have failed to stage because its twin has landed. Judging it again answers for both
     * cases. */
    if (!wanted.staged)
        return commit_changes(call, refused, 1, ANSWER_METADATA, err);

    if (!commit_staged(call, &wanted, ANSWER_METADATA, err))
        return err->kind == ERROR_ALREADY_EXISTS &&
               fail_within(err, ERROR_CONFLICT, "Cannot rebase the append");
    if (wanted.applied)
        count_rebased_append();
    refused->result = wanted.result;
    return true;
}
