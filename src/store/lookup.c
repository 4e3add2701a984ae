/*
 * Shared lookups. One caller at a time leads: it takes every lookup that is waiting, and only then
 * starts the query, so no answer is older than its question.
 */

#include "growler/base/clock.h"
#include "growler/store/objects.h"
#include "session.h"

enum {
    MOST_IN_ONE_QUERY = 256
};

typedef enum {
    LOOKUP_WAITING,
    LOOKUP_LEADING,
    LOOKUP_TAKEN,
    LOOKUP_ANSWERED
} lookup_state;

typedef struct lookup {
    TAILQ_ENTRY(lookup) link;
    pthread_cond_t wake;
    lookup_state state;
    const object_key *key;
    arena *memory;
    object_row *row;
    error *err;
    bool succeeded;
} lookup;

static lookup_state wait_for_answer_or_lead(store *database, lookup *self)
{
    int64_t deadline = clock_steady_ms() + database->options.timeout_ms;
    SCOPED_LOCK(&database->lookup_mutex);
    TAILQ_INSERT_TAIL(&database->lookups, self, link);
    if (!database->lookup_has_leader) {
        database->lookup_has_leader = true;
        self->state = LOOKUP_LEADING;
    }
    while (self->state == LOOKUP_WAITING &&
           condition_wait_until(&self->wake, &database->lookup_mutex, deadline))
        continue;
    while (self->state == LOOKUP_TAKEN)
        pthread_cond_wait(&self->wake, &database->lookup_mutex);
    if (self->state == LOOKUP_WAITING)
        TAILQ_REMOVE(&database->lookups, self, link);
    return self->state;
}

static size_t take_waiting(store *database, lookup **taken)
{
    SCOPED_LOCK(&database->lookup_mutex);
    size_t count = 0;
    for (; count < MOST_IN_ONE_QUERY && !TAILQ_EMPTY(&database->lookups); count++) {
        taken[count] = TAILQ_FIRST(&database->lookups);
        taken[count]->state = LOOKUP_TAKEN;
        TAILQ_REMOVE(&database->lookups, taken[count], link);
    }
    return count;
}

bool object_keys_equal(const object_key *left, const object_key *right)
{
    return left->warehouse_id == right->warehouse_id && left->kind == right->kind &&
           text_equal(left->name.name, right->name.name) &&
           text_equal(left->name.namespace_path, right->name.namespace_path);
}

/* The callers are all blocked, so their arenas are the leader's to use. */
static void answer(store *database, lookup **taken, size_t count)
{
    SCOPED_ARENA(results);
    object_key *keys = ARENA_ARRAY(results, object_key, count);
    size_t *places = ARENA_ARRAY(results, size_t, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        while (places[i] < distinct && !object_keys_equal(&keys[places[i]], taken[i]->key))
            places[i]++;
        if (places[i] == distinct)
            keys[distinct++] = *taken[i]->key;
    }

    STORE_SESSION(session, database, results);
    object_row *rows = ARENA_ARRAY(results, object_row, distinct);
    error err;
    bool succeeded = store_find_objects(&session, keys, distinct, rows, &err);
    for (size_t i = 0; i < count; i++) {
        taken[i]->succeeded = succeeded;
        *taken[i]->row = rows[places[i]];
        if (succeeded)
            arena_hold(taken[i]->memory, results);
        else
            *taken[i]->err = err;
    }
}

static void hand_over(store *database, lookup **taken, size_t count)
{
    SCOPED_LOCK(&database->lookup_mutex);
    lookup *next = TAILQ_FIRST(&database->lookups);
    database->lookup_has_leader = next != NULL;
    if (next) {
        next->state = LOOKUP_LEADING;
        pthread_cond_signal(&next->wake);
    }
    for (size_t i = 0; i < count; i++) {
        taken[i]->state = LOOKUP_ANSWERED;
        pthread_cond_signal(&taken[i]->wake);
    }
}

bool store_look_up(store *database, const object_key *key, arena *memory, object_row *row,
                   error *err)
{
    lookup self = {
        .wake = PTHREAD_COND_INITIALIZER, .key = key, .memory = memory, .row = row, .err = err};
    lookup_state state = wait_for_answer_or_lead(database, &self);
    if (state == LOOKUP_LEADING) {
        lookup *taken[MOST_IN_ONE_QUERY];
        size_t count = take_waiting(database, taken);
        answer(database, taken, count);
        hand_over(database, taken, count);
    }
    pthread_cond_destroy(&self.wake);
    return state == LOOKUP_WAITING
               ? fail(err, ERROR_UNAVAILABLE, "The database did not answer in time")
               : self.succeeded;
}
