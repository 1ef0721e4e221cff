/* The cells that say what a row of own code was charged for. */
#pragma once

#include "analysis/view/charges.h"
#include "cli/output/table.h"

/* "in pow", or "40% in pow" if that is not nearly all of the row's `self` cost. NULL if it is
 * little of it. */
char *describe_charge(const struct profile *profile, const struct charge *charge, struct cost self);

/* Three columns, of which people see one. Neither adds any unless the view is of own code. */
void add_charge_columns(struct table *table, const struct view *view, unsigned optional);
void add_charge_cells(struct table *table, const struct view *view, const struct charge *charge,
                      struct cost self);
