/* Gives a counted profile the shape of a sampled one: a tree of `nodes`, with `stack_costs`.
 *
 * Where contexts were not recorded, they are first estimated from the edges. Each context's cost is
 * then spread over its function's locations. Both steps keep every recorded total. */
#pragma once

#include "profile/profile.h"

/* What a reader can do without, which saves time. Zeroed, the tree lacks only MPI's inside. */
struct tree_savings {
    bool skips_tree;     /* It only writes the counts as they were recorded. */
    bool skips_estimate; /* It needs only what edges record, and no tree that would be an estimate.
                          */
    bool folds_trifles;  /* In a large profile, it needs no addresses in the cheapest functions. */
    bool keeps_internals;
    /* For a reader that shows only large costs. By function id: a number that tells apart the kinds
     * of code that it charges separately. A function with under half a percent, callees included,
     * is then left out of a stack where its caller and callee are on its own side. */
    const uint8_t *sides;
};

/* Call it once, after naming and after the last metric was added. It also folds MPI calls, which
 * is all that it does to a sampled profile.
 */
void profile_build_tree(struct profile *profile, struct tree_savings savings);
