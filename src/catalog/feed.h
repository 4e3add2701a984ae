#pragma once

#include "growler/store/store.h"

/* Where readers of events wait. One of them at a time asks the database for all. */
typedef struct feed_watch feed_watch;

feed_watch *feed_watch_new(store *database, arena *memory);

/* This process has written a record, which is then looked for at once. */
void feed_notify(feed_watch *self);

/* Ends every wait, now and from now on. */
void feed_close(feed_watch *self);

/* Whether the feed has gone past the place by the deadline. A failure to ask counts as yes. */
bool feed_wait(feed_watch *self, int64_t place, int64_t deadline);
