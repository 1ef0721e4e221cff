/* The writers behind `sonde export`. Each lives in a file of its own. */
#pragma once

#include <stdio.h>

#include "analysis/view/view.h"
#include "support/error.h"

#define BURSTS_NOTE "Cache misses are estimates from bursts. sonde report shows their errors."

static inline bool fail_as_rate(const struct view *view, GError **error)
{
    return fail(error,
                "%s is a rate, and rates do not add up along a stack.\nExport a count instead.",
                view->measure.name);
}

/* Every recorded metric, with the view's first. */
bool export_callgrind(const struct view *view, FILE *stream, GError **error);

/* Every metric of a sampled profile; of a counted one the view's, on estimated stacks. */
bool export_pprof(const struct view *view, FILE *stream, GError **error);

/* The timeline, for Perfetto. */
bool export_trace(const struct view *view, FILE *stream, GError **error);

bool export_dot(const struct view *view, FILE *stream, GError **error);

/* One line per stack, as flamegraph.pl and speedscope read it. Time is in microseconds. */
bool export_folded(const struct view *view, FILE *stream, GError **error);
