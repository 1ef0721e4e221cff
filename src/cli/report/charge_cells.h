/* The cells that say what a row of own code was charged for. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "cli/output/table.h"

/* Three columns. People see one: "in pow", or "40% in pow" if that is not nearly all the row. */
void add_charge_columns(struct table *table);
void add_charge_cells(struct table *table, const struct view *view,
                      const struct breakdown_row *row);
