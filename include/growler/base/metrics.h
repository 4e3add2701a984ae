#pragma once

#include "growler/base/text.h"

typedef enum {
    METRIC_SCAN_REPORTS,
    METRIC_COMMIT_REPORTS,
    METRIC_SWAPS_WON,
    METRIC_SWAPS_LOST,
    METRIC_SWAPPED_REQUESTS,
    METRIC_REBASED_APPENDS,
    METRIC_COUNT,
} metric;

void metrics_add(metric counter, uint64_t amount);

/* Writes every counter in Prometheus's text format. */
void metrics_write(buffer *out);
