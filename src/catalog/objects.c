#include "growler/catalog/objects.h"

#include "documents.h"
#include "growler/store/claims.h"
#include "namespace_rows.h"
#include "state.h"

enum {
    LOAD_BY_ID_ATTEMPTS = 10
};

bool catalog_load(const catalog_call *call, object_kind kind, const object_name *name,
                  const document **out, error *err)
{
    object_row row;
    return document_current(call, &(object_key){call->house->id, *name, kind}, &row, out, err);
}

bool catalog_check_exists(const catalog_call *call, object_kind kind, const object_name *name,
                          error *err)
{
    object_key key = {call->house->id, *name, kind};
    object_row row;
    TRY(store_look_up(call->owner->options.database, &key, call->memory, &row, err));
    return row_matches(&row, &key) || no_such_object(&key, call->memory, err);
}

bool catalog_list(const catalog_call *call, object_kind kind, const char *namespace_path,
                  name_page *page, error *err)
{
    CALL_SESSION(session, call);
    namespace_row row;
    return namespace_require(&session, call->house, namespace_path, &row, err) &&
           store_list_objects(&session, row.id, kind, page, err);
}

bool catalog_load_by_id(const catalog_call *call, int64_t id, const document **out, error *err)
{
    CALL_SESSION(session, call);
    for (int attempt = 1;; attempt++) {
        object_row row;
        TRY(store_find_object_by_id(&session, id, &row, err));
        if (!row.id)
            return fail(err, ERROR_NOT_FOUND, "The catalog has forgotten that object");
        if (document_fetch(call, &row, call->memory, out, err))
            return true;
        TRY(err->kind == ERROR_LOST_SWAP && attempt < LOAD_BY_ID_ATTEMPTS);
    }
}

static commit_record event_of(const char *event, const object_name *name, const object_row *row)
{
    return (commit_record){
        .event = event,
        .kind = object_kind_names[row->kind],
        .object_id = row->id,
        .version = row->version,
        .name = *name,
        .metadata_location = row->metadata_location,
    };
}

bool catalog_rename(catalog_call *call, object_kind kind, const json_cursor *request, error *err)
{
    object_key keys[] = {{.warehouse_id = call->house->id, .kind = kind},
                         {.warehouse_id = call->house->id, .kind = kind}};
    const object_name *from = &keys[0].name;
    const object_name *to = &keys[1].name;
    TRY(identifier_parse(request, "source", call->memory, &keys[0].name, err));
    TRY(identifier_parse(request, "destination", call->memory, &keys[1].name, err));

    CALL_SESSION(session, call);
    object_row rows[COUNT_OF(keys)];
    TRY(store_begin(&session, LOCK_STRUCTURE, err) &&
        store_find_objects(&session, keys, COUNT_OF(keys), rows, err));
    if (!row_matches(&rows[0], &keys[0]))
        return no_such_object(&keys[0], call->memory, err);
    if (!rows[1].namespace_id)
        return no_such_namespace(to->namespace_path, call->memory, err);
    if (rows[1].id == rows[0].id)
        return true;
    if (rows[1].id)
        return fail(err, ERROR_ALREADY_EXISTS, "Cannot rename %s to %s. %s already exists",
                    name_display(from, call->memory), name_display(to, call->memory),
                    kind_title(rows[1].kind));

    TRY(store_rename_object(&session, &rows[0], rows[1].namespace_id, to->name, err));
    return call_commit(call, &session, event_of("rename", to, &rows[0]), NULL, err);
}

/* Raises the version, so that a commit which is under way loses its swap. */
static bool begin_drop(store_session *session, const object_key *key, bool purge, object_row *row,
                       error *err)
{
    TRY(store_begin(session, LOCK_STRUCTURE, err) && store_find_objects(session, key, 1, row, err));
    if (!row_matches(row, key))
        return no_such_object(key, session->memory, err);
    return store_drop_object(session, row, key->name.namespace_path, purge, err);
}

bool catalog_drop(catalog_call *call, object_kind kind, const object_name *name, bool purge,
                  error *err)
{
    CALL_SESSION(session, call);
    object_row row;
    TRY(begin_drop(&session, &(object_key){call->house->id, *name, kind}, purge, &row, err));
    TRY(call_commit(call, &session, event_of("drop", name, &row), NULL, err));
    document_forget(call->owner, row.commit_id);
    return true;
}

bool catalog_unregister(catalog_call *call, const object_name *name, const document **out,
                        error *err)
{
    /* A table whose metadata cannot be read stays, since the answer could not be given. */
    object_key key = {call->house->id, *name, OBJECT_TABLE};
    object_row row;
    TRY(document_current(call, &key, &row, out, err));

    CALL_SESSION(session, call);
    TRY(begin_drop(&session, &key, false, &row, err) &&
        store_release_claims(&session, row.id, err));
    call->answer_object_id = row.id;
    TRY(call_commit(call, &session, event_of("unregister", name, &row), NULL, err));
    return document_fetch(call, &row, call->memory, out, err) ||
           fail_within(err, ERROR_INTERNAL,
                       "The table was unregistered, but its last metadata file %s cannot be read",
                       row.metadata_location);
}
