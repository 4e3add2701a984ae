#pragma once

#include "growler/base/error.h"

/* Time since 1970. It can step in either direction. */
int64_t clock_now_ms(void);
int64_t clock_now_us(void);

/* Time that only moves forward. Every deadline is a reading of this clock. */
int64_t clock_steady_ms(void);
int64_t clock_steady_us(void);

void clock_sleep_ms(int64_t milliseconds);

/* Sleeps for a random time of up to `first_ms` doubled `attempt` times, and at most `most_ms`. */
void clock_back_off(int attempt, int64_t first_ms, int64_t most_ms);
