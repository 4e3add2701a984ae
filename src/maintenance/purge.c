#include "sweep.h"

/* A Hadoop table has this file, which nothing names. */
static bool delete_version_hint(sweep *broom, const open_table *opened, error *err)
{
    arena *memory = broom->memory;
    const char *path = text_format(memory, "%s/metadata/" VERSION_HINT,
                                   strip_trailing_slashes(opened->table->location, memory));
    location file;
    uint64_t size;
    TRY(location_parse(path, memory, &file, err));
    if (!claims_find(broom->claims, &file))
        return true;
    if (!storage_stat(opened->io.files, &file, &size, err))
        return err->kind == ERROR_NOT_FOUND;
    return sweep_add(broom, &file, ROLE_METADATA, ABSENT, err);
}

static bool delete_table(task_run *run, open_table *opened, error *err)
{
    arena *memory = run->call->memory;
    const table_metadata *table = opened->table;
    opened->io.decoded = run->decoded;
    table_remains remains = {table->snapshots.items, table->snapshots.count, {0}, true};
    ARRAY_EACH (part, table->statistics)
        ARRAY_PUSH(memory, remains.statistics, *part);
    ARRAY_EACH (part, table->partition_statistics)
        ARRAY_PUSH(memory, remains.statistics, *part);

    claim_list claims;
    TRY(catalog_claims(run->call, run->table_id, &claims, err));
    sweep *broom = sweep_new(run, table, &claims, NULL, memory);
    bool succeeded =
        delete_version_hint(broom, opened, err) && sweep_remains(broom, opened, &remains, err);
    sweep_write_result(broom, &run->result);
    return succeeded;
}

bool task_purge(task_run *run, error *err)
{
    if (!catalog_begin_purge(run->call, run->table_id, err)) {
        TRY(err->kind == ERROR_NO_TABLE);
        json_write_text(&run->result, "skipped",
                        "The purge has finished already, or another table has taken the location");
        return true;
    }
    open_table opened;
    if (catalog_open_dropped_table(run->call, run->table_id, &opened, err))
        TRY(delete_table(run, &opened, err));
    else if (err->kind == ERROR_NOT_FOUND || err->kind == ERROR_CORRUPT)
        json_write_text(&run->result, "skipped", err->message);
    else
        return false;
    return catalog_finish_purge(run->call, run->table_id, err);
}
