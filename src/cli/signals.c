#include "signals.h"

#include <signal.h>

#include "growler/base/clock.h"

static sigset_t stopping_signals(void)
{
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    return stopping;
}

void signals_hold(void)
{
    sigset_t stopping = stopping_signals();
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
}

/* SIGSTOP and SIGCONT interrupt the wait. */
bool signals_wait_for_stop(int64_t milliseconds)
{
    sigset_t stopping = stopping_signals();
    int64_t started = clock_steady_ms();
    for (int64_t left = milliseconds; left > 0; left = milliseconds - (clock_steady_ms() - started))
        if (sigtimedwait(&stopping, NULL, &(struct timespec){left / 1000, left % 1000 * 1000000}) >
            0)
            return true;
    return false;
}
