#include "growler/base/metrics.h"

#include <stdatomic.h>

/* A row without `help` is one more series of the family above it. */
static const struct {
    const char *family;
    const char *labels;
    const char *help;
} series[METRIC_COUNT] = {
    [METRIC_SCAN_REPORTS] = {"growler_metrics_reports_total", "{type=\"scan-report\"}",
                             "Metrics reports that engines sent."},
    [METRIC_COMMIT_REPORTS] = {"growler_metrics_reports_total", "{type=\"commit-report\"}", NULL},
    [METRIC_SWAPS_WON] = {"growler_swaps_total", "{outcome=\"won\"}",
                          "Attempts to swap metadata pointers."},
    [METRIC_SWAPS_LOST] = {"growler_swaps_total", "{outcome=\"lost\"}", NULL},
    [METRIC_SWAPPED_REQUESTS] = {"growler_swapped_requests_total", "",
                                 "Requests that the winning swaps carried."},
    [METRIC_REBASED_APPENDS] = {"growler_rebased_appends_total", "",
                                "Engine appends that were rebased."},
};

static atomic_uint_fast64_t totals[METRIC_COUNT];

void metrics_add(metric counter, uint64_t amount)
{
    atomic_fetch_add_explicit(&totals[counter], amount, memory_order_relaxed);
}

void metrics_write(buffer *out)
{
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const char *family = series[i].family;
        if (series[i].help)
            buffer_printf(out, "# HELP %s %s\n# TYPE %s counter\n", family, series[i].help, family);
        buffer_printf(out, "%s%s %" PRIu64 "\n", family, series[i].labels, (uint64_t)totals[i]);
    }
}
