/* The loops of a flow graph, and which lies in which.
 *
 * A loop is a strongly connected set of blocks. Without the arcs back to its header, what is still
 * strongly connected are its inner loops. That also serves loops with several entrances. */
#pragma once

#include "analysis/loops/flow_graph.h"
#include "support/grouping.h"

struct nested_loop {
    uint32_t parent; /* Has a smaller id. */
    uint32_t header; /* The block at which it is entered. */
    uint32_t test;   /* The block that decides on another iteration, and has the loop's line. */
    uint32_t first;  /* Its blocks, with those of inner loops, are `ordered` from this... */
    uint32_t end;    /* ...up to this. */
    bool is_innermost;
};

struct nest {
    struct nested_loop *loops;
    uint32_t count;
    uint32_t *block_loops; /* By block: the innermost loop, or NO_ID. */
    uint32_t *ordered;     /* The blocks that are in loops. */
    uint32_t *places;      /* By block: where it is among those, or NO_ID. */
    struct grouping arcs;  /* By their tails. Empty without loops. */
};

void nest_init(struct nest *nest, const struct flow_graph *graph);
void nest_deinit(struct nest *nest);

/* Also for blocks of inner loops. `block` may be NO_ID. */
bool nest_holds(const struct nest *nest, uint32_t loop, uint32_t block);
