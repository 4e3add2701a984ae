#include <fnmatch.h>

#include "growler/base/clock.h"
#include "sweep.h"

/* An orphan has only its name to go by. The first row that matches decides. */
static const struct {
    const char *pattern;
    file_role role;
} namings[] = {
    {"*.metadata.json", ROLE_METADATA},
    {"*.metadata.json.gz", ROLE_METADATA},
    {"snap-[0-9]*-*.avro", ROLE_MANIFEST_LIST},
    {"*-*-*-*-*-m[0-9]*.avro", ROLE_MANIFEST},
    {"*.stats", ROLE_STATISTICS},
    {"*-deletes.*", ROLE_DELETES},
    {"*.parquet", ROLE_DATA},
    {"*.orc", ROLE_DATA},
    {"*.avro", ROLE_DATA},
};

typedef struct {
    sweep *broom;
    const claim *folder;
    int64_t cutoff_ms;
    size_t listed;
} search;

static file_role guess_role(const location *file)
{
    for (size_t i = 0; i < COUNT_OF(namings); i++)
        if (fnmatch(namings[i].pattern, basename(file->path), 0) == 0)
            return namings[i].role;
    return ROLE_OTHER;
}

/* Hadoop's tools keep their own files under such names. A partition's folder is not one of them. */
static bool is_hidden(const char *relative_key)
{
    for (const char *at = relative_key; *at; at += strspn(at, "/")) {
        size_t size = strcspn(at, "/");
        bool is_partition = memchr(at, '=', size) && at[size] && at[size + 1];
        if ((*at == '.' || *at == '_') && !is_partition)
            return true;
        at += size;
    }
    return false;
}

static bool visit_page(void *context, const stored_file *files, size_t count, bool *stop,
                       error *err)
{
    search *work = context;
    sweep *broom = work->broom;
    *stop = false;
    for (const stored_file *found = files; found < files + count; found++) {
        const claim *oldest = claims_find(broom->claims, &found->file);
        work->listed++;
        if (!oldest || reach_has(broom->needed, &found->file))
            continue;
        if (found->modified_ms >= work->cutoff_ms || found->modified_ms < oldest->claimed_at_ms ||
            is_hidden(found->file.key + strlen(work->folder->key)))
            broom->spared_count++;
        else
            TRY(sweep_add(broom, &found->file, guess_role(&found->file), (int64_t)found->size,
                          err));
    }
    return task_progress(broom->run, "listing files", work->listed, 0, err);
}

static bool is_outermost(const claim_list *claims, const claim *folder)
{
    ARRAY_EACH (other, *claims)
        if (other != folder && text_starts_with(folder->key, other->key))
            return false;
    return true;
}

static bool search_claims(search *work, error *err)
{
    sweep *broom = work->broom;
    ARRAY_EACH (held, *broom->claims) {
        location folder;
        work->folder = held;
        TRY(!is_outermost(broom->claims, held) ||
            (location_parse(held->key, broom->memory, &folder, err) &&
             storage_list(broom->run->call->house->files, &folder, visit_page, work, err)));
    }
    return sweep_finish(broom, err);
}

bool task_remove_orphans(task_run *run, error *err)
{
    arena *memory = run->call->memory;
    int64_t age_ms = run->request.older_than_ms < 0 ? ORPHAN_AGE_MS : run->request.older_than_ms;
    search work = {.cutoff_ms = clock_now_ms() - age_ms};
    claim_list claims;
    TRY(catalog_claims(run->call, run->table_id, &claims, err));
    reach *needed = reach_new(run, &claims, memory);
    TRY(reach_add_recent(needed, &run->opened, err));

    work.broom = sweep_new(run, run->opened.table, &claims, needed, memory);
    bool succeeded = search_claims(&work, err);
    json_write_integer(&run->result, "listed-files", (int64_t)work.listed);
    sweep_write_result(work.broom, &run->result);
    return succeeded;
}
