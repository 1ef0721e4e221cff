/* The parts of `sonde openmp`. */
#pragma once

#include "analysis/parallel/openmp.h"
#include "cli/reading/reading.h"

/* "2.01 s elapsed, 502 ms of it serial (25.0%). 2 threads were at work for 62.1% of their time." */
char *describe_openmp(const struct openmp_analysis *analysis);

/* In any format. Text lists each region's longer waits below it. `head` is as for table_print. */
void print_regions(const struct reading *reading, const struct openmp_analysis *analysis,
                   json_t *head);

/* Likewise. `analysis` may be NULL. */
void print_barrier_causes(const struct reading *reading, const struct openmp_analysis *analysis,
                          json_t *head);

/* These are for text alone. */
void print_notable_barrier_causes(const struct reading *reading,
                                  const struct openmp_analysis *analysis);
void print_utilisation(const struct output *output, const struct openmp_analysis *analysis);
void print_serial_functions(const struct reading *reading, const struct openmp_analysis *analysis);

/* For the summary after a run. Prints nothing without OpenMP; returns whether it has much to gain.
 */
bool print_openmp_summary(const struct terminal *terminal, const struct view *view);
