/* Spreads each context's cost over the locations of its function, in proportion to their self costs
 * over all contexts. The sums by context and by location both stay exact. */
#pragma once

#include "profile/tree/tree.h"

/* Turns `stack_costs` by context into `nodes` and `stack_costs` by node, and flags the functions
 * whose lines it had to estimate. */
void spread_contexts(struct profile *profile, struct tree_savings savings);
