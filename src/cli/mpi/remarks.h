/* What other commands say about a parallel run, in a few lines. */
#pragma once

#include "analysis/view/view.h"
#include "cli/output/terminal.h"

/* For the summary after a run: the efficiency and the costliest MPI call, or else the
 * runtimes' cost. Nothing for a serial run. Returns whether several ranks called MPI. */
bool print_parallel_summary(const struct terminal *terminal, const struct view *view);

/* Sets what MPI and the OpenMP runtime executed apart from the program's own cost.
 * NULL in a sampled profile, and where they executed next to nothing. */
char *describe_runtime_cost(const struct view *view);
