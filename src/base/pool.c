#include "growler/base/pool.h"

#include <sys/queue.h>

#include "growler/base/thread.h"

typedef struct waiter {
    TAILQ_ENTRY(waiter) link;
    pthread_cond_t wake;
    bool served;
    void *item;
} waiter;

struct pool {
    pthread_mutex_t mutex;
    TAILQ_HEAD(, waiter) waiters;
    size_t free_places;
    void **idle;
    size_t idle_count;
    void (*destroy)(void *item);
};

static void pool_end(void *argument)
{
    pool *places = argument;
    while (places->idle_count)
        places->destroy(places->idle[--places->idle_count]);
}

pool *pool_new(arena *memory, size_t limit, void (*destroy)(void *item))
{
    pool *places = ARENA_NEW(memory, pool);
    pthread_mutex_init(&places->mutex, NULL);
    TAILQ_INIT(&places->waiters);
    places->free_places = limit;
    places->idle = ARENA_ARRAY(memory, void *, limit);
    places->destroy = destroy;
    arena_defer(memory, pool_end, places);
    return places;
}

bool pool_acquire(pool *places, int64_t deadline, void **item)
{
    SCOPED_LOCK(&places->mutex);
    if (places->free_places) {
        places->free_places--;
        *item = places->idle_count ? places->idle[--places->idle_count] : NULL;
        return true;
    }

    waiter self = {.wake = PTHREAD_COND_INITIALIZER};
    TAILQ_INSERT_TAIL(&places->waiters, &self, link);
    while (!self.served && condition_wait_until(&self.wake, &places->mutex, deadline))
        continue;
    if (!self.served)
        TAILQ_REMOVE(&places->waiters, &self, link);
    pthread_cond_destroy(&self.wake);
    *item = self.item;
    return self.served;
}

void pool_release(pool *places, void *item)
{
    SCOPED_LOCK(&places->mutex);
    waiter *next = TAILQ_FIRST(&places->waiters);
    if (next) {
        TAILQ_REMOVE(&places->waiters, next, link);
        next->item = item;
        next->served = true;
        pthread_cond_signal(&next->wake);
        return;
    }
    places->free_places++;
    if (item)
        places->idle[places->idle_count++] = item;
}
