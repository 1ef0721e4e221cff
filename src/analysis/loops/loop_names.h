/* Names a machine loop by the statement that it was made from.
 *
 * The branch that closes a loop often has some other line: the body's last if it was vectorised or
 * is OpenMP's, or one in a header. So the statement is the innermost in the source text that holds
 * nearly all of the loop's instructions. Without the text, it is that branch's line. */
#pragma once

#include "analysis/loops/loop_table.h"
#include "analysis/loops/nest.h"

struct loop_namer {
    const struct profile *profile;
    struct loop_options options;
    GHashTable *files; /* What is known of each, by its path. Starts as NULL. */
};

/* Fills in the `source` of a function's loops, which are those of `nest`. */
void name_loops(struct loop_namer *namer, const struct flow_graph *graph, const struct nest *nest,
                struct loop *loops);

void loop_namer_deinit(struct loop_namer *namer);
