/* The lines above a diff's table, which compare the two runs as wholes. */
#pragma once

#include "analysis/comparison/diff.h"
#include "cli/reading/reading.h"

void print_diff_heading(const struct reading *before, const struct reading *after,
                        const struct diff *diff);

/* How long the run took, in nanoseconds. 0 if that is unknown, or was stretched by counting. */
uint64_t comparable_elapsed(const struct view *view);
