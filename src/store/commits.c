#include "growler/store/commits.h"

#include <stdlib.h>

#include "growler/base/clock.h"
#include "session.h"

/*
 * A lone swap and its records go out together, before anyone knows whether it wins. So each record
 * is written only if the object $1 has the commit id $2, or if $1 is NULL.
 */
#define IF_SWAPPED                                                                                 \
    " WHERE $1 IS NULL OR EXISTS (SELECT 1 FROM objects WHERE id = $1 AND commit_id = $2)"

typedef ARRAY_OF(sql_statement) statement_list;

static void add(statement_list *list, sql_statement statement, arena *memory)
{
    statement.arguments =
        arena_copy(memory, statement.arguments, statement.argument_count, sizeof(sql_value));
    ARRAY_PUSH(memory, *list, statement);
}

static void add_swap(statement_list *list, const pointer_swap *swap, arena *memory)
{
    static const sql_query move = {
        .text = "UPDATE objects SET version = version + 1, commit_id = $3, metadata_location = $4,"
                " turn_since_us = CASE WHEN turn_since_us = $5 THEN 0 ELSE turn_since_us END"
                " WHERE id = $1 AND version = $2"};
    static const sql_query check = {
        .text = "UPDATE objects SET version = version WHERE id = $1 AND version = $2"};
    if (swap->commit_id)
        add(list,
            SQL_STATEMENT(&move, sql_integer(swap->id), sql_integer(swap->version),
                          sql_text(swap->commit_id), sql_text(swap->metadata_location),
                          sql_integer(swap->turn_since_us)),
            memory);
    else
        add(list, SQL_STATEMENT(&check, sql_integer(swap->id), sql_integer(swap->version)), memory);
}

static void add_record(statement_list *list, const pointer_swap *guard, const commit_record *record,
                       arena *memory)
{
    static const sql_query query = {
        .text = "INSERT INTO commits (commit_id, committed_at_ms, warehouse_id, event, kind, "
                "object_id, version,"
                " namespace_path, name, snapshot_id, metadata_location, body_hash, idempotency_key)"
                " SELECT $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15" IF_SWAPPED};
    sql_value snapshot_id = {.integer = record->snapshot_id, .is_null = !record->has_snapshot};
    add(list,
        SQL_STATEMENT(&query, sql_id(guard->id), sql_text(guard->commit_id),
                      sql_text(record->commit_id), sql_integer(clock_now_ms()),
                      sql_integer(record->warehouse_id), sql_text(record->event),
                      sql_text(record->kind), sql_id(record->object_id), sql_id(record->version),
                      sql_text(record->name.namespace_path), sql_text(record->name.name),
                      snapshot_id, sql_text(record->metadata_location), sql_text(record->body_hash),
                      sql_text(record->idempotency_key)),
        memory);
}

static void add_outcome(statement_list *list, const pointer_swap *guard,
                        const keyed_outcome *outcome, arena *memory)
{
    static const sql_query query = {
        .text = "INSERT INTO idempotency_keys (idempotency_key, request_hash, expires_at_ms, "
                "error_status,"
                " object_id, body) SELECT $3, $4, $5, $6, $7, $8" IF_SWAPPED};
    add(list,
        SQL_STATEMENT(&query, sql_id(guard->id), sql_text(guard->commit_id), sql_text(outcome->key),
                      sql_text(outcome->request_hash), sql_integer(outcome->expires_at_ms),
                      sql_id(outcome->error_status), sql_id(outcome->object_id),
                      sql_text(outcome->body)),
        memory);
}

static void add_doomed(statement_list *list, const pointer_swap *guard, const doomed_file *file,
                       arena *memory)
{
    static const sql_query query = {
        .text = "INSERT INTO doomed_files (location_key, expires_at_ms) SELECT $3, $4" IF_SWAPPED
                " ON CONFLICT (location_key) DO UPDATE SET expires_at_ms = excluded.expires_at_ms"};
    add(list,
        SQL_STATEMENT(&query, sql_id(guard->id), sql_text(guard->commit_id), sql_text(file->key),
                      sql_integer(file->expires_at_ms)),
        memory);
}

static int by_id(const void *left, const void *right)
{
    int64_t first = ((const pointer_swap *)left)->id;
    int64_t second = ((const pointer_swap *)right)->id;
    return (first > second) - (first < second);
}

bool store_write(store_session *session, store_changes *changes, error *err)
{
    bool alone = !session->held;
    if (alone && changes->swaps.count > 1)
        return fail(err, ERROR_INTERNAL, "Several swaps need a transaction");
    if (changes->swaps.count > 1)
        qsort(changes->swaps.items, changes->swaps.count, sizeof(pointer_swap), by_id);

    statement_list list = {0};
    pointer_swap guard =
        alone && changes->swaps.count ? changes->swaps.items[0] : (pointer_swap){0};
    ARRAY_EACH (swap, changes->swaps)
        add_swap(&list, swap, session->memory);
    ARRAY_EACH (record, changes->records)
        add_record(&list, &guard, record, session->memory);
    ARRAY_EACH (outcome, changes->outcomes)
        add_outcome(&list, &guard, outcome, session->memory);

    ARRAY_EACH (file, changes->doomed)
        add_doomed(&list, &guard, file, session->memory);

    if (!session_write(session, list.items, list.count, err)) {
        if (err->kind == ERROR_ALREADY_EXISTS)
            return fail(err, ERROR_KEY_TAKEN, "The idempotency key already has an outcome");
        return session_confirm(session, guard.commit_id, err);
    }
    for (size_t i = 0; i < list.count && i < changes->swaps.count; i++)
        if (list.items[i].changed != 1)
            return fail(err, ERROR_LOST_SWAP, "Another writer moved the pointer first");
    return true;
}

bool store_has_snapshot_commit(store_session *session, int64_t object_id, int64_t snapshot_id,
                               const char *body_hash, bool *found, error *err)
{
    static const sql_query query = {
        .text =
            "SELECT 1 FROM commits WHERE object_id = $1 AND snapshot_id = $2 AND body_hash = $3"};
    return session_read_exists(session,
                               &SQL_STATEMENT(&query, sql_integer(object_id),
                                              sql_integer(snapshot_id), sql_text(body_hash)),
                               found, err);
}

bool store_has_renamed_commit(store_session *session, const object_key *key, int64_t snapshot_id,
                              const char *body_hash, bool *found, error *err)
{
    static const sql_query query = {
        .text = "SELECT 1 FROM commits c JOIN objects o ON o.id = c.object_id"
                " WHERE c.snapshot_id = $1 AND c.body_hash = $2 AND c.warehouse_id = $3"
                " AND c.namespace_path = $4 AND c.name = $5 AND o.namespace_id IS NOT NULL"};
    return session_read_exists(session,
                               &SQL_STATEMENT(&query, sql_integer(snapshot_id), sql_text(body_hash),
                                              sql_integer(key->warehouse_id),
                                              sql_text(key->name.namespace_path),
                                              sql_text(key->name.name)),
                               found, err);
}

bool store_is_doomed(store_session *session, const char *key, bool *doomed, error *err)
{
    static const sql_query query = {.text = "SELECT 1 FROM doomed_files WHERE location_key = $1"};
    return session_read_exists(session, &SQL_STATEMENT(&query, sql_text(key)), doomed, err);
}

bool store_expire_doomed(store_session *session, error *err)
{
    static const sql_query oldest = {.text = "SELECT min(expires_at_ms) FROM doomed_files"};
    static const sql_query expire = {.text = "DELETE FROM doomed_files WHERE expires_at_ms < $1"};
    return session_expire(session, &oldest, &expire, err);
}

bool store_find_outcome(store_session *session, const char *key, keyed_outcome *out, error *err)
{
    static const sql_query query = {.text = "SELECT request_hash, expires_at_ms, error_status, "
                                            "object_id, body FROM idempotency_keys"
                                            " WHERE idempotency_key = $1"};
    static const sql_query expire = {
        .text = "DELETE FROM idempotency_keys WHERE idempotency_key = $1 AND expires_at_ms < $2"};
    sql_statement found = SQL_STATEMENT(&query, sql_text(key));
    TRY(session_read(session, &found, err));
    *out = (keyed_outcome){0};
    if (!found.row_count)
        return true;
    int64_t now = clock_now_ms();
    if (cell_integer(&found, 0, 1) < now)
        return session_write_harmless(
            session, &SQL_STATEMENT(&expire, sql_text(key), sql_integer(now)), err);
    *out = (keyed_outcome){key,
                           cell_text(&found, 0, 0),
                           cell_integer(&found, 0, 1),
                           (int)cell_integer(&found, 0, 2),
                           cell_integer(&found, 0, 3),
                           cell_text(&found, 0, 4)};
    return true;
}

bool store_expire_outcomes(store_session *session, error *err)
{
    static const sql_query oldest = {.text = "SELECT min(expires_at_ms) FROM idempotency_keys"};
    static const sql_query expire = {.text =
                                         "DELETE FROM idempotency_keys WHERE expires_at_ms < $1"};
    return session_expire(session, &oldest, &expire, err);
}
