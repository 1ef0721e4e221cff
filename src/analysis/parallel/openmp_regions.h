/* Sums the sites of processes into regions. Only openmp.c uses it. */
#pragma once

#include "analysis/parallel/openmp.h"

/* Fills in the analysis's regions, and raises its `threads` to theirs. `processes` selects by id.
 */
void openmp_gather_regions(struct openmp_analysis *analysis, const struct view *view,
                           const bool *processes);
