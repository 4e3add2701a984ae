#include "growler/base/clock.h"
#include "growler/base/hash.h"
#include "janitor.h"
#include "planners.h"
#include "queue.h"
#include "state.h"

bool catalog_open(const catalog_options *options, arena *memory, catalog **out, error *err)
{
    catalog *self = ARENA_NEW(memory, catalog);
    self->options = *options;
    warehouse *house = &self->options.default_warehouse;
    house->name = DEFAULT_WAREHOUSE;
    STORE_SESSION(session, options->database, memory);
    TRY(store_put_warehouse(&session, house->name, house->root.text, &house->id, err));

    self->immutables = cache_new(memory, options->cache_size);
    self->queues = commit_queues_new(memory);
    self->planning = planners_new(memory);
    *out = self;
    return janitor_start(self, memory, &self->cleaner, err);
}

bool catalog_check_ready(catalog *self, error *err)
{
    SCOPED_ARENA(scratch);
    STORE_SESSION(session, self->options.database, scratch);
    return store_ping(&session, err) || fail(err, ERROR_UNAVAILABLE, "%s", err->message);
}

bool catalog_find_warehouse(const catalog *self, const char *name, const warehouse **out,
                            error *err)
{
    *out = &self->options.default_warehouse;
    return text_equal(name, (*out)->name) ||
           fail(err, ERROR_NO_WAREHOUSE,
                "Warehouse does not exist: %s. This server has the warehouse named \"%s\"", name,
                (*out)->name);
}

bool catalog_find_outcome(const catalog_call *call, keyed_outcome *out, error *err)
{
    CALL_SESSION(session, call);
    TRY(store_find_outcome(&session, call->idempotency_key, out, err));
    if (out->key && !text_equal(out->request_hash, call->request_hash))
        return fail(err, ERROR_INVALID,
                    "The Idempotency-Key %s was already used for a different request",
                    call->idempotency_key);
    return true;
}

keyed_outcome call_outcome(const catalog_call *call, int64_t object_id, const char *body)
{
    return (keyed_outcome){
        .key = call->idempotency_key,
        .request_hash = call->request_hash,
        .expires_at_ms = clock_now_ms() + call->owner->options.idempotency_lifetime_ms,
        .object_id = object_id,
        .body = object_id ? NULL : body,
    };
}

bool catalog_record_outcome(const catalog_call *call, int error_status, const char *body,
                            error *err)
{
    CALL_SESSION(session, call);
    keyed_outcome outcome = call_outcome(call, error_status ? 0 : call->answer_object_id, body);
    outcome.error_status = error_status;
    return store_write(&session, &(store_changes){.outcomes = {&outcome, 1, 0}}, err);
}

bool call_commit(catalog_call *call, store_session *session, commit_record record, const char *body,
                 error *err)
{
    record.commit_id = uuid_new(call->memory);
    record.warehouse_id = call->house->id;
    record.body_hash = call->body_hash;
    record.idempotency_key = call->idempotency_key;
    keyed_outcome outcome = call_outcome(call, call->answer_object_id, body);
    store_changes changes = {.records = {&record, 1, 0},
                             .outcomes = {&outcome, outcome.key != NULL, 0}};
    TRY(store_write(session, &changes, err) && store_commit(session, record.commit_id, err));
    call->outcome_recorded = true;
    return true;
}

const char *kind_title(object_kind kind)
{
    static const char *const titles[] = {"Table", "View", "Function"};
    return titles[kind];
}

bool no_such_namespace(const char *path, arena *memory, error *err)
{
    return fail(err, ERROR_NO_NAMESPACE, "Namespace does not exist: %s",
                namespace_display(path, memory));
}

/* Also when its namespace is missing: Java tries `ns.table.snapshots` as a table first. */
bool no_such_object(const object_key *key, arena *memory, error *err)
{
    static const error_kind kinds[] = {ERROR_NO_TABLE, ERROR_NO_VIEW, ERROR_NO_FUNCTION};
    return fail(err, kinds[key->kind], "%s does not exist: %s", kind_title(key->kind),
                name_display(&key->name, memory));
}

bool row_matches(const object_row *row, const object_key *key)
{
    return row->id && row->kind == key->kind;
}

bool check_name_is_free(const object_key *key, const object_row *row, arena *memory, error *err)
{
    if (!row->namespace_id)
        return no_such_namespace(key->name.namespace_path, memory, err);
    return !row->id ||
           fail(err, ERROR_ALREADY_EXISTS, "%s %salready exists: %s", kind_title(row->kind),
                row->kind == key->kind ? "" : "with same name ", name_display(&key->name, memory));
}
