/* The writers behind `sonde export`. Each lives in a file of its own. */
#pragma once

#include <stdio.h>

#include "analysis/view.h"

/* One line per stack, as flamegraph.pl and speedscope read it. Time is in microseconds. */
bool export_folded(const struct view *view, FILE *stream, GError **error);
