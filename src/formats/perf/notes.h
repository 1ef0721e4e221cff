/* What a reader of perf.data must know about how it was recorded. */
#pragma once

#include "formats/perf/metrics.h"
#include "formats/perf/queue.h"

void put_perf_notes(const char *path, const struct tasks *tasks, const struct perf_metrics *metrics,
                    enum queue_verdict verdict, struct record_buffer *out);

/* The words of the command that perf ran, or else of perf itself; NULL if they are not known. */
char **perf_sampled_command(const struct tasks *tasks);
