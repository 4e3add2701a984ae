#include <stddef.h>

#include "schemas.h"

/* Jobs outlive their tables and warehouses, so nothing here has a foreign key. */
const char *const job_schema[] = {
    "CREATE TABLE jobs ("
    " id {id},"
    " job_id {text} NOT NULL UNIQUE,"
    " warehouse_id BIGINT NOT NULL,"
    " object_id BIGINT NOT NULL,"
    " namespace_path TEXT NOT NULL," /* this and the name serve once the table's row is gone */
    " name {text} NOT NULL,"
    " task {text} NOT NULL,"
    " options TEXT NOT NULL,"
    " principal TEXT NOT NULL,"
    " is_scheduled BIGINT NOT NULL,"
    " is_cancelled BIGINT NOT NULL DEFAULT 0,"
    " state {text} NOT NULL,"
    " attempts BIGINT NOT NULL DEFAULT 0,"
    " lease_token TEXT,"
    " due_at_ms BIGINT," /* when a worker may take it; NULL once finished */
    " created_at_ms BIGINT NOT NULL,"
    " started_at_ms BIGINT,"
    " finished_at_ms BIGINT,"
    " phase TEXT,"
    " done BIGINT,"
    " total BIGINT,"
    " cause TEXT,"
    " result TEXT,"
    " checkpoint TEXT)",
    "CREATE INDEX jobs_by_warehouse ON jobs (warehouse_id, id)",
    "CREATE INDEX jobs_by_object ON jobs (object_id, task, id)",
    "CREATE INDEX jobs_by_finish ON jobs (finished_at_ms)",
    "CREATE INDEX jobs_by_due ON jobs (due_at_ms) WHERE due_at_ms IS NOT NULL",
    "CREATE UNIQUE INDEX jobs_one_running ON jobs (object_id) WHERE state = 'running'",
    "CREATE UNIQUE INDEX jobs_one_scheduled ON jobs (object_id, task)"
    " WHERE is_scheduled = 1 AND due_at_ms IS NOT NULL",

    "CREATE TABLE upkeep ("
    " object_id BIGINT PRIMARY KEY,"
    " version BIGINT NOT NULL,"
    " own_switch BIGINT NOT NULL,"
    " looked_at_ms BIGINT NOT NULL,"
    " next_look_at_ms BIGINT NOT NULL)",
    NULL,
};

/* Puts the jobs that are due at one time in the order of their turns. */
const char *const job_turn_schema[] = {
    "CREATE INDEX jobs_by_turn ON jobs (due_at_ms, is_scheduled, id) WHERE due_at_ms IS NOT NULL",
    "DROP INDEX jobs_by_due",
    NULL,
};
