#pragma once

#include <sys/queue.h>

#include "driver.h"
#include "growler/base/pool.h"
#include "growler/base/thread.h"
#include "growler/store/objects.h"

struct store {
    const sql_driver *driver;
    store_options options;
    pool *connections;
    /* Those who would queue on a database lock queue here instead, holding no connection. */
    pool *gate;

    pthread_mutex_t lookup_mutex;
    TAILQ_HEAD(, lookup) lookups;
    bool lookup_has_leader;
};

static inline sql_value sql_integer(int64_t number)
{
    return (sql_value){.integer = number};
}

/* NULL in place of 0. */
static inline sql_value sql_id(int64_t id)
{
    return (sql_value){.integer = id, .is_null = id == 0};
}

static inline sql_value sql_text(const char *text)
{
    return (sql_value){.is_text = true, .text = text, .is_null = text == NULL};
}

/* The arguments last to the end of the enclosing block. */
#define SQL_STATEMENT(sql, ...)                                                                    \
    ((sql_statement){.query = (sql),                                                               \
                     .arguments = (const sql_value[]){__VA_ARGS__},                                \
                     .argument_count =                                                             \
                         sizeof((const sql_value[]){__VA_ARGS__}) / sizeof(sql_value)})

/* Runs one statement that only reads. Outside a transaction, a broken connection is replaced. */
MUST_CHECK bool session_read(store_session *session, sql_statement *statement, error *err);
MUST_CHECK bool session_write(store_session *session, sql_statement *statements, size_t count,
                              error *err);

MUST_CHECK bool session_read_exists(store_session *session, sql_statement *statement, bool *has_row,
                                    error *err);

/* For a write that does no harm whether or not it took effect, so that its failure is never in
 * doubt. */
MUST_CHECK bool session_write_harmless(store_session *session, sql_statement *statement,
                                       error *err);

/* Runs `expire` with the time as $1, but only if `oldest` gives an earlier one: an idle catalog
 * writes nothing. */
MUST_CHECK bool session_expire(store_session *session, const sql_query *oldest,
                               const sql_query *expire, error *err);

/* Turns ERROR_OUTCOME_UNKNOWN into success if the record with this commit id can be found. */
MUST_CHECK bool session_confirm(store_session *session, const char *commit_id, error *err);

const char *cell_text(const sql_statement *statement, size_t row, size_t column);
int64_t cell_integer(const sql_statement *statement, size_t row, size_t column); /* 0 for NULL */

object_kind cell_kind(const sql_statement *statement, size_t row, size_t column);

/* A page's query takes one row more than the limit, which tells whether there are more. */
sql_value page_limit(const name_page *page);
MUST_CHECK bool session_read_page(store_session *session, sql_statement *statement, name_page *page,
                                  error *err);

/* What a namespace is found by: a whole path could outgrow an index key. */
const char *namespace_key(int64_t warehouse_id, const char *path, arena *memory);

MUST_CHECK bool migrate(store *database, error *err);
