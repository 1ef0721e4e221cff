/* Names a metric for each event of perf.data that has samples. A clock becomes "cpu". */
#pragma once

#include "formats/perf/tasks.h"
#include "profile/costs.h"

struct perf_metrics {
    struct metric_record list[METRIC_LIMIT];
    uint32_t events[METRIC_LIMIT]; /* The first of each. */
    uint32_t count;
    uint32_t *by_event; /* NO_ID without samples. */
};

/* Returns false if there are too many. Free `by_event` in any case. */
bool perf_metrics_choose(struct perf_metrics *metrics, const struct tasks *tasks);
