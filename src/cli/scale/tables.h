/* What `sonde scale` prints. */
#pragma once

#include "analysis/scaling/scaling.h"
#include "cli/output/table.h"

/* These two are for text alone. */
void print_scaled_runs(const struct output *output, const struct scaling *scaling);
char *describe_scaling(const struct scaling *scaling);

/* CSV has a row for each function and run. */
void print_scaled_functions(const struct output *output, const struct scaling *scaling);
