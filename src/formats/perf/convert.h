/* Writes the processes of perf.data in sonde's own format, so that one loader reads both, and a
 * merge keeps all that they hold. */
#pragma once

#include "formats/perf/metrics.h"

/* A process file, as a GByteArray, for each process that has samples. The first gets `notes`. */
GPtrArray *perf_convert(struct tasks *tasks, const struct perf_metrics *metrics,
                        const struct record_buffer *notes);
