#include "growler/base/clock.h"
#include "schemas.h"
#include "session.h"

static const char *const *const migrations[] = {first_schema, access_schema, transaction_schema,
                                                job_schema, job_turn_schema};

/* An index over a large table takes far longer than any query. */
enum {
    LONGEST_STATEMENT_MS = 3600000
};

static const struct {
    const char *mark;
    const char *postgres;
    const char *sqlite;
} column_types[] = {
    {"{id}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
     "INTEGER PRIMARY KEY AUTOINCREMENT"},
    {"{text}", "TEXT COLLATE \"C\"", "TEXT"},
};

static bool execute(store_session *session, const char *statement, error *err)
{
    buffer text = buffer_new(session->memory);
    while (*statement) {
        size_t type = 0;
        while (type < COUNT_OF(column_types) &&
               !text_starts_with(statement, column_types[type].mark))
            type++;
        if (type == COUNT_OF(column_types)) {
            buffer_byte(&text, *statement++);
        } else {
            buffer_text(&text, session->database->driver == &sqlite_driver
                                   ? column_types[type].sqlite
                                   : column_types[type].postgres);
            statement += strlen(column_types[type].mark);
        }
    }
    sql_query query = {.text = text.data, .is_transient = true};
    return session_write(session, &(sql_statement){.query = &query}, 1, err);
}

size_t store_schema_version(void)
{
    return COUNT_OF(migrations);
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
                "CREATE TABLE IF NOT EXISTS schema_migrations (version BIGINT PRIMARY KEY,"
                " applied_at_ms BIGINT)",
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
        session.extra_time_ms = LONGEST_STATEMENT_MS;
        for (const char *const *statement = migrations[applied]; *statement; statement++)
            TRY(execute(&session, *statement, err));
        TRY(session_write(
            &session,
            &SQL_STATEMENT(&record, sql_integer((int64_t)applied + 1), sql_integer(clock_now_ms())),
            1, err));
    }
    return store_commit(&session, NULL, err);
}
