/* What the rows of a table were charged for, in a view of own code. */
#pragma once

#include "analysis/view/view.h"

/* The part of a row's self cost that ran in other code. */
struct charge {
    uint64_t amount;
    uint32_t callee; /* Of the functions that were called for it, the costliest. */
    uint64_t callee_amount;
};

/* The amounts by row and callee. A zeroed struct is empty. */
struct charge_sums {
    struct id_map pairs;
    uint64_t *amounts;
    uint32_t count;
};

/* Adds to `charge`, which is that of `row`, if `frame` is a charged one. */
void charge_row(struct charge_sums *sums, uint32_t row, struct charge *charge,
                const struct view *view, uint32_t frame, uint64_t amount);
void charge_sums_deinit(struct charge_sums *sums);
