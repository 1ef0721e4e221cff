/* The loops in the machine code that a profile touches, and how often they went round.
 *
 * A loop is a cycle in the flow graph of one function's code. So a loop of the source is several
 * here if the compiler split or copied it, and none if it was unrolled completely.
 *
 * For costs, make a view with `selection.with_loops`, and break it down by KEY_LOOP: a loop's self
 * cost is that of its own instructions, and its inclusive cost adds inner loops and calls. */
#pragma once

#include "analysis/loops/loop_table.h"

struct loops *loops_find(const struct profile *profile, struct loop_options options);
