#include "growler/store/claims.h"

#include "growler/base/clock.h"
#include "growler/base/json_writer.h"
#include "session.h"

#define OWNERS                                                                                     \
    "SELECT o.id, o.kind, n.path, o.name FROM claims c JOIN objects o ON o.id = c.object_id"       \
    " JOIN namespaces n ON n.id = o.namespace_id WHERE c.object_id <> $1 AND "

/* Whether a key is in the JSON array $2. */
#define POSTGRES_IN_FOLDERS "location_key = ANY (ARRAY (SELECT json_array_elements_text($2::json)))"
#define SQLITE_IN_FOLDERS "location_key IN (SELECT value FROM json_each($2))"

/* The claims of dropped objects that overlap the key $1, whose range ends at $3. */
#define YIELDING(in_folders)                                                                       \
    " FROM claims WHERE (" in_folders " OR (location_key > $1 AND location_key < $3))"             \
    " AND (SELECT namespace_id FROM objects WHERE id = claims.object_id) IS NULL"

/* The key, and that of each folder above it. */
static sql_value folders_over(const char *key, arena *memory)
{
    buffer folders = buffer_new(memory);
    json_open_array(&folders, NULL);
    for (const char *slash = strchr(key, '/'); slash; slash = strchr(slash + 1, '/'))
        json_write_slice(&folders, NULL, (slice){key, (size_t)(slash + 1 - key)});
    json_close_array(&folders);
    return sql_text(folders.data);
}

/* The first text past all that start with the key, since '0' follows '/'. */
static sql_value range_end(const char *key, arena *memory)
{
    char *end = text_copy(memory, key);
    end[strlen(end) - 1] = '0';
    return sql_text(end);
}

static bool read_owner(store_session *session, sql_statement *found, claim_owner *owner, error *err)
{
    TRY(session_read(session, found, err));
    *owner = (claim_owner){0};
    if (found->row_count)
        *owner = (claim_owner){cell_integer(found, 0, 0),
                               cell_kind(found, 0, 1),
                               {cell_text(found, 0, 2), cell_text(found, 0, 3)}};
    return true;
}

bool store_find_claim_over(store_session *session, const char *key, int64_t except_id,
                           claim_owner *owner, error *err)
{
    static const sql_query query = {.text = OWNERS "c." POSTGRES_IN_FOLDERS,
                                    .sqlite = OWNERS "c." SQLITE_IN_FOLDERS};
    return read_owner(
        session, &SQL_STATEMENT(&query, sql_integer(except_id), folders_over(key, session->memory)),
        owner, err);
}

bool store_find_claim_under(store_session *session, const char *key, int64_t except_id,
                            claim_owner *owner, error *err)
{
    static const sql_query query = {
        .text =
            OWNERS "c.location_key > $2 AND c.location_key < $3 ORDER BY c.location_key LIMIT 1"};
    return read_owner(session,
                      &SQL_STATEMENT(&query, sql_integer(except_id), sql_text(key),
                                     range_end(key, session->memory)),
                      owner, err);
}

bool store_find_namespace_under(store_session *session, const char *key, const char **path,
                                error *err)
{
    static const sql_query query = {
        .text = "SELECT path FROM namespaces WHERE location_key >= $1 AND location_key < $2"
                " ORDER BY location_key LIMIT 1"};
    sql_statement found = SQL_STATEMENT(&query, sql_text(key), range_end(key, session->memory));
    TRY(session_read(session, &found, err));
    *path = found.row_count ? cell_text(&found, 0, 0) : NULL;
    return true;
}

bool store_add_claim(store_session *session, const char *key, int64_t object_id, error *err)
{
    static const sql_query yield = {
        .text = "DELETE" YIELDING(POSTGRES_IN_FOLDERS) " RETURNING object_id",
        .sqlite = "DELETE" YIELDING(SQLITE_IN_FOLDERS) " RETURNING object_id"};
    static const sql_query cancel_purge = {
        .text = "UPDATE objects SET purge_requested = 0 WHERE id = $1"};
    static const sql_query insert = {
        .text = "INSERT INTO claims (location_key, object_id, claimed_at_ms) VALUES ($1, $2, $3)"
                " ON CONFLICT DO NOTHING"};
    sql_statement statements[] = {
        SQL_STATEMENT(&yield, sql_text(key), folders_over(key, session->memory),
                      range_end(key, session->memory)),
        SQL_STATEMENT(&insert, sql_text(key), sql_integer(object_id), sql_integer(clock_now_ms())),
    };
    TRY(session_write(session, statements, COUNT_OF(statements), err));
    for (size_t i = 0; i < statements[0].row_count; i++)
        TRY(session_write(
            session, &SQL_STATEMENT(&cancel_purge, sql_integer(cell_integer(&statements[0], i, 0))),
            1, err));
    return true;
}

bool store_release_claims(store_session *session, int64_t object_id, error *err)
{
    static const sql_query query = {.text = "DELETE FROM claims WHERE object_id = $1"};
    return session_write(session, &SQL_STATEMENT(&query, sql_integer(object_id)), 1, err);
}
