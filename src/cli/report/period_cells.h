/* The columns that --by phase and --by time add: how long a row lasted, how often a phase began
 * in it, and what mostly ran. */
#pragma once

#include "analysis/breakdown/period_rows.h"
#include "cli/output/table.h"

/* Completes the breakdown's rows. NULL unless it is by phase or time. */
struct period_cells *period_cells_create(struct breakdown *breakdown, bool is_innermost);
void period_cells_destroy(struct period_cells *cells);

void add_period_columns(struct table *table);
/* `cells` may be NULL. */
void add_period_cells(struct table *table, const struct period_cells *cells,
                      const struct breakdown_row *row, bool is_period);

/* "62% solve", for a row of periods with no rows below it; else NULL. */
char *describe_mostly(const struct period_cells *cells, const struct breakdown_row *period);

/* A sentence if the rows of time show that steps or some function grow dearer; else NULL. */
char *describe_growth(const struct period_cells *cells);
