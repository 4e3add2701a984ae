#include <stdatomic.h>

#include "growler/base/cache.h"
#include "growler/base/clock.h"
#include "growler/base/pool.h"
#include "growler/base/thread.h"
#include "unit.h"

enum {
    ENTRY_SIZE = 100000,
    THREADS = 8
};

typedef struct {
    cache *values;
    pool *places;
    atomic_int arrived;
    atomic_int loads;
    atomic_int inside;
    bool fails;
} shared;

static bool load_counted(void *context, arena *owner, const void **item, error *problem)
{
    shared *state = context;
    state->loads++;
    *item = memset(arena_alloc(owner, ENTRY_SIZE, 1), 'x', ENTRY_SIZE);
    return !state->fails || fail(problem, ERROR_NOT_FOUND, "gone");
}

static const char *fetch(shared *state, const char *key)
{
    const void *item;
    ASSERT_OK(cache_fetch(state->values, slice_of(key), load_counted, state, memory, &item, err));
    return item;
}

TEST(the_least_recently_used_value_leaves_but_its_reader_keeps_it)
{
    shared state = {.values = cache_new(memory, 250000)};
    fetch(&state, "a");
    const char *evicted = fetch(&state, "b");
    fetch(&state, "a");
    fetch(&state, "c");
    ck_assert_int_eq(state.loads, 3);
    ck_assert_ptr_null(cache_find(state.values, SLICE("b"), memory));
    ck_assert_ptr_nonnull(cache_find(state.values, SLICE("a"), memory));
    ck_assert_uint_le(cache_size(state.values), 250000);
    ck_assert_int_eq(evicted[ENTRY_SIZE - 1], 'x');
}

TEST(a_value_larger_than_the_cache_is_served_and_not_kept)
{
    shared state = {.values = cache_new(memory, 1000)};
    ck_assert_int_eq(*fetch(&state, "a"), 'x');
    ck_assert_uint_eq(cache_size(state.values), 0);
}

TEST(a_failed_load_is_not_remembered)
{
    shared state = {.values = cache_new(memory, 250000), .fails = true};
    const void *item;
    ASSERT_FAILS(cache_fetch(state.values, SLICE("a"), load_counted, &state, memory, &item, err),
                 ERROR_NOT_FOUND, "gone");
    state.fails = false;
    ck_assert_int_eq(*fetch(&state, "a"), 'x');
}

static bool load_once_all_have_arrived(void *context, arena *owner, const void **item,
                                       error *problem)
{
    while (((shared *)context)->arrived < THREADS)
        clock_sleep_ms(1);
    return load_counted(context, owner, item, problem);
}

static bool fetch_task(void *context, size_t index, arena *own, error *problem)
{
    (void)index;
    shared *state = context;
    const void *item;
    state->arrived++;
    return cache_fetch(state->values, SLICE("a"), load_once_all_have_arrived, state, own, &item,
                       problem);
}

TEST(concurrent_misses_share_one_load)
{
    shared state = {.values = cache_new(memory, 250000)};
    ASSERT_OK(parallel_run(THREADS, THREADS, fetch_task, &state, memory, err));
    ck_assert_int_eq(state.loads, 1);
}

static bool use_place(void *context, size_t index, arena *own, error *problem)
{
    (void)own;
    shared *state = context;
    void *item;
    if (!pool_acquire(state->places, clock_steady_ms() + 30000, &item))
        return fail(problem, ERROR_UNAVAILABLE, "no place for %zu", index);
    bool crowded = ++state->inside > 2;
    clock_back_off(0, 1, 1);
    state->inside--;
    pool_release(state->places, NULL);
    return !crowded || fail(problem, ERROR_INTERNAL, "over the limit");
}

TEST(a_pool_holds_its_limit_and_its_deadline)
{
    shared state = {.places = pool_new(memory, 2, NULL)};
    ASSERT_OK(parallel_run(200, THREADS, use_place, &state, memory, err));
    void *item;
    ck_assert(pool_acquire(state.places, 0, &item) && pool_acquire(state.places, 0, &item));
    ck_assert(!pool_acquire(state.places, clock_steady_ms() + 5, &item));
}

static bool fail_from_ten(void *context, size_t index, arena *own, error *problem)
{
    (void)context;
    (void)own;
    return index < 10 || fail(problem, ERROR_INVALID, "task %zu.", index);
}

TEST(parallel_work_reports_its_first_failure)
{
    ASSERT_FAILS(parallel_run(1000, THREADS, fail_from_ten, NULL, memory, err), ERROR_INVALID,
                 "task 10.");
}
