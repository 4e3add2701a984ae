#include "documents.h"
#include "growler/catalog/snapshots.h"
#include "locations.h"
#include "state.h"

typedef struct {
    store *database;
    const warehouse *house;
    int64_t id;
    location own[MOST_FOLDERS];
    size_t own_count;
} read_scope;

/* A file in the table's present folders costs no query. */
static bool may_read(const void *context, const location *file, error *err)
{
    const read_scope *scope = context;
    for (size_t i = 0; i < scope->own_count; i++)
        if (location_contains(&scope->own[i], file) && warehouse_holds(scope->house, file))
            return true;
    SCOPED_ARENA(scratch);
    STORE_SESSION(session, scope->database, scratch);
    return check_readable(&session, scope->house, file, scope->id, err);
}

bool catalog_open_table(const catalog_call *call, const object_name *name, open_table *out,
                        error *err)
{
    object_row row;
    const document *version;
    TRY(document_current(call, &(object_key){call->house->id, *name, OBJECT_TABLE}, &row, &version,
                         err));

    const catalog *owner = call->owner;
    read_scope *scope = ARENA_NEW(call->memory, read_scope);
    *scope = (read_scope){.database = owner->options.database, .house = call->house, .id = row.id};
    const char *folders[MOST_FOLDERS];
    scope->own_count = metadata_folders(&version->metadata, folders);
    for (size_t i = 0; i < scope->own_count; i++)
        TRY(location_parse(folders[i], call->memory, &scope->own[i], err));

    *out = (open_table){
        .id = row.id,
        .table = &version->metadata.table,
        .io = {call->house->files, owner->immutables, call->house->name,
               owner->options.max_metadata_size, may_read, scope},
    };
    return true;
}
