/* The loops of a flow graph, and which lies in which.
 *
 * A loop is a strongly connected set of blocks. Without the arcs back to its header, what is still
 * strongly connected are its inner loops. That also serves loops with several entrances. */
#pragma once

#include "analysis/loops/flow_graph.h"

struct nested_loop {
    uint32_t parent; /* Has a smaller id. */
    uint32_t header; /* The block at which it is entered. */
    uint32_t test;   /* The block that decides on another iteration, and has the loop's line. */
};

struct nest {
    struct nested_loop *loops;
    uint32_t count;
    uint32_t *block_loops; /* By block: the innermost loop, or NO_ID. */
};

void nest_init(struct nest *nest, const struct flow_graph *graph);
void nest_deinit(struct nest *nest);

/* Also for blocks of inner loops. `block` may be NO_ID. */
bool nest_holds(const struct nest *nest, uint32_t loop, uint32_t block);
