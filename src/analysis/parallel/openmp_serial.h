/* What samples tell of the threads that fork. Only openmp.c uses it. `processes` selects by id. */
#pragma once

#include "analysis/parallel/openmp.h"

/* Needs the analysis's `serial` and `ranks`. */
void openmp_find_serial_functions(struct openmp_analysis *analysis, const struct view *view,
                                  const bool *processes);

/* The time within a focus that is in none of the regions that begin there, summed over ranks. */
struct untimed_focus {
    uint64_t serial;
    uint64_t serial_in_mpi;
    uint64_t in_other_regions;
};

struct untimed_focus openmp_untimed_focus(const struct view *view, const bool *processes);
