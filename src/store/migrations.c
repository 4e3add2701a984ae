#include "growler/base/clock.h"
#include "session.h"

/*
 * Each migration is a list of statements, which never changes once released. {id} is a key that is
 * never reused, and {text} is text that sorts bytewise.
 */
static const char *const first_schema[] = {
    "CREATE TABLE warehouses ("
    " id {id},"
    " name {text} NOT NULL UNIQUE,"
    " location TEXT NOT NULL)",

    "CREATE TABLE namespaces ("
    " id {id},"
    " warehouse_id BIGINT NOT NULL REFERENCES warehouses (id),"
    " parent_id BIGINT NOT NULL," /* 0 at the top level */
    " name {text} NOT NULL,"
    " path TEXT NOT NULL,"
    " path_key {text} NOT NULL UNIQUE,"
    " location_key {text} NOT NULL,"
    " properties TEXT NOT NULL,"
    " UNIQUE (warehouse_id, parent_id, name))",
    "CREATE INDEX namespaces_by_location ON namespaces (location_key)",

    "CREATE TABLE objects ("
    " id {id},"
    " warehouse_id BIGINT NOT NULL REFERENCES warehouses (id),"
    " namespace_id BIGINT REFERENCES namespaces (id)," /* NULL once dropped */
    " is_function BIGINT NOT NULL,"
    " name {text} NOT NULL,"
    " kind {text} NOT NULL,"
    " version BIGINT NOT NULL,"
    " commit_id TEXT NOT NULL,"
    " metadata_location TEXT NOT NULL,"
    " created_at_ms BIGINT NOT NULL,"
    " dropped_at_ms BIGINT,"
    " dropped_from TEXT,"
    " purge_requested BIGINT NOT NULL DEFAULT 0,"
    " turn_since_us BIGINT NOT NULL DEFAULT 0,"
    " turn_until_ms BIGINT NOT NULL DEFAULT 0,"
    " UNIQUE (namespace_id, is_function, name))",
    "CREATE INDEX objects_by_kind ON objects (namespace_id, kind, name)",

    "CREATE TABLE claims ("
    " location_key {text} NOT NULL,"
    " object_id BIGINT NOT NULL REFERENCES objects (id),"
    " claimed_at_ms BIGINT NOT NULL,"
    " PRIMARY KEY (location_key, object_id))",
    "CREATE INDEX claims_by_object ON claims (object_id)",

    "CREATE TABLE commits ("
    " id {id},"
    " commit_id {text} NOT NULL,"
    " committed_at_ms BIGINT NOT NULL,"
    " warehouse_id BIGINT NOT NULL,"
    " event TEXT NOT NULL,"
    " kind TEXT NOT NULL,"
    " object_id BIGINT,"
    " version BIGINT,"
    " namespace_path TEXT NOT NULL,"
    " name TEXT,"
    " snapshot_id BIGINT,"
    " metadata_location TEXT,"
    " body_hash TEXT,"
    " idempotency_key TEXT)",
    "CREATE INDEX commits_by_commit_id ON commits (commit_id)",
    "CREATE INDEX commits_by_snapshot ON commits (snapshot_id, object_id)",

    "CREATE TABLE doomed_files ("
    " location_key {text} PRIMARY KEY,"
    " expires_at_ms BIGINT NOT NULL)",
    "CREATE INDEX doomed_files_by_expiry ON doomed_files (expires_at_ms)",

    "CREATE TABLE idempotency_keys ("
    " idempotency_key {text} PRIMARY KEY,"
    " request_hash TEXT NOT NULL,"
    " expires_at_ms BIGINT NOT NULL,"
    " error_status BIGINT,"
    " object_id BIGINT,"
    " body TEXT)",
    "CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at_ms)",

    "CREATE TABLE plans ("
    " plan_id {text} PRIMARY KEY,"
    " object_id BIGINT NOT NULL,"
    " table_uuid TEXT NOT NULL,"
    " secret TEXT NOT NULL,"
    " request TEXT," /* NULL once cancelled */
    " expires_at_ms BIGINT NOT NULL)",
    "CREATE INDEX plans_by_expiry ON plans (expires_at_ms)",
    NULL,
};

static const char *const *const migrations[] = {first_schema};

static const struct {
    const char *mark;
    const char *postgres;
    const char *sqlite;
} column_types[] = {
    {"{id}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
     "INTEGER PRIMARY KEY AUTOINCREMENT"},
    {"{text}", "TEXT COLLATE \"C\"", "TEXT"},
};

static bool execute(store_session *session, const char *template, error *err)
{
    buffer text = buffer_new(session->memory);
    while (*template) {
        size_t type = 0;
        while (type < COUNT_OF(column_types) &&
               !text_starts_with(template, column_types[type].mark))
            type++;
        if (type == COUNT_OF(column_types)) {
            buffer_byte(&text, *template ++);
        } else {
            buffer_text(&text, session->database->driver == &sqlite_driver
                                   ? column_types[type].sqlite
                                   : column_types[type].postgres);
            template += strlen(column_types[type].mark);
        }
    }
    sql_query query = {.text = text.data, .is_transient = true};
    return session_write(session, &(sql_statement){.query = &query}, 1, err);
}

bool migrate(store *database, error *err)
{
    static const sql_query read_version = {.text = "SELECT max(version) FROM schema_migrations"};
    static const sql_query record = {
        .text = "INSERT INTO schema_migrations (version, applied_at_ms) VALUES ($1, $2)"};
    SCOPED_ARENA(scratch);
    STORE_SESSION(session, database, scratch);
    TRY(store_begin(&session, LOCK_STRUCTURE, err));
    TRY(execute(&session,
                "CREATE TABLE IF NOT EXISTS schema_migrations (version BIGINT PRIMARY KEY, "
                "applied_at_ms BIGINT)",
                err));

    sql_statement current = {.query = &read_version};
    TRY(session_read(&session, &current, err));
    size_t applied = (size_t)cell_integer(&current, 0, 0);
    if (applied > COUNT_OF(migrations))
        return fail(err, ERROR_INVALID,
                    "The database has schema version %zu, which is newer than this growler's %zu. "
                    "Upgrade growler",
                    applied, COUNT_OF(migrations));

    for (; applied < COUNT_OF(migrations); applied++) {
        for (const char *const *statement = migrations[applied]; *statement; statement++)
            TRY(execute(&session, *statement, err));
        TRY(session_write(
            &session,
            &SQL_STATEMENT(&record, sql_integer((int64_t)applied + 1), sql_integer(clock_now_ms())),
            1, err));
    }
    return store_commit(&session, NULL, err);
}
