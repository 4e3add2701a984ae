#include "growler/base/budget.h"

#include <malloc.h>

#include "growler/base/clock.h"

enum {
    MIB = 1024 * 1024,
    DECODING_BUDGET = 256 * MIB,
    /* Smaller allocations are made under locks, and so must not wait. */
    SMALLEST_WAITING = MIB,
    STALL_MS = 10000,
    WORTH_TRIMMING = 64 * MIB
};

bool budget_grow(budget_claim *claim, size_t total, int64_t deadline)
{
    if (claim->overdraws || total <= claim->granted)
        return true;
    budget *shared = claim->of;
    size_t extra = total - claim->granted;
    SCOPED_LOCK(&shared->mutex);
    while (extra > shared->available && shared->is_overdrawn)
        TRY(condition_wait_until(&shared->freed, &shared->mutex, deadline));
    if (extra > shared->available) {
        shared->is_overdrawn = claim->overdraws = true;
    } else {
        shared->available -= extra;
        claim->granted = total;
    }
    return true;
}

void budget_end(budget_claim *claim)
{
    if (!claim->granted && !claim->overdraws)
        return;
    /* What a thread has freed stays in its own heap, where the next claimant cannot use it. */
    if (claim->overdraws || claim->granted >= WORTH_TRIMMING)
        malloc_trim(0);
    budget *shared = claim->of;
    SCOPED_LOCK(&shared->mutex);
    shared->available += claim->granted;
    shared->is_overdrawn &= !claim->overdraws;
    shared->claims_ended++;
    pthread_cond_broadcast(&shared->freed);
    *claim = (budget_claim){.of = shared};
}

static budget files = BUDGET_OF(DECODING_BUDGET);
static _Thread_local budget_claim own_claim;
static _Thread_local size_t taken;

bool decoding_begin(void)
{
    TRY(!own_claim.of);
    own_claim.of = &files;
    taken = 0;
    return true;
}

void decoding_end(const bool *is_outermost)
{
    if (*is_outermost) {
        budget_end(&own_claim);
        own_claim.of = NULL;
    }
}

/* True for one caller only, and only if no claim has ended since `seen`, which is then updated. */
static bool break_stall(uint64_t *seen)
{
    SCOPED_LOCK(&files.mutex);
    bool has_stalled = files.claims_ended == *seen;
    files.claims_ended += has_stalled;
    *seen = files.claims_ended;
    return has_stalled;
}

/* An allocation cannot fail. So where those ahead stall, or wait for this thread, it goes on. */
void decoding_take(size_t bytes)
{
    if (!own_claim.of)
        return;
    taken += bytes;
    uint64_t seen = UINT64_MAX;
    for (int64_t patience_ms = 0; bytes >= SMALLEST_WAITING; patience_ms = STALL_MS)
        if (budget_grow(&own_claim, taken, clock_steady_ms() + patience_ms) || break_stall(&seen))
            return;
}

void decoding_return(size_t bytes)
{
    taken -= bytes < taken ? bytes : taken;
}
