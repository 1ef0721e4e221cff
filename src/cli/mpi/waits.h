/* What `sonde mpi` shows of waiting. */
#pragma once

#include "analysis/parallel/mpi_waits.h"
#include "cli/reading/reading.h"

/* Three columns, and their cells. Text leaves out those that no row has. */
void add_wait_columns(struct table *table);
void add_wait_cells(struct table *table, const struct mpi_wait *wait);

/* Takes over `head`. An overview has only the notable causes, and no table if there are none.
 * Returns whether it printed any. */
bool print_causes(const struct reading *reading, const struct mpi_analysis *analysis, json_t *head,
                  bool is_overview);
