#pragma once

#include "growler/base/arena.h"
#include "growler/base/error.h"

/* Paces the attempts at a name, once a few have failed. Its size is fixed: some names share a pace.
 */
typedef struct throttle throttle;

throttle *throttle_new(arena *memory);

/* Waits for the attempt's turn, or fails with ERROR_THROTTLED. Neither shows whether it was right.
 */
MUST_CHECK bool throttle_attempt(throttle *self, const char *name, bool is_right, error *err);
