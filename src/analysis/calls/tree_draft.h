/* A call tree while it is being built, in any order in which parents come first. */
#pragma once

#include "analysis/calls/call_tree.h"

struct tree_draft {
    struct tree_node *nodes;
    uint32_t count;
    struct id_map index;
    uint64_t least_amount;
};

/* Adds to the inclusive cost of `function` below `parent`, and returns that node. */
uint32_t tree_draft_add(struct tree_draft *draft, uint32_t parent, uint32_t function,
                        struct cost cost);

void tree_draft_estimate(struct tree_draft *draft, const struct view *view,
                         const struct tree_options *options);
