/* The tree of calls between functions: from the roots down, or inverted, from where cost is spent
 * up. */
#pragma once

#include "analysis/view/charges.h"

enum tree_start {
    START_AT_ROOTS,
    START_AT_PROGRAM, /* Without the start-up code above the main program and threads' functions. */
    START_AT_FOCUS,
};

struct tree_options {
    bool is_inverted;
    bool folds_recursion; /* A call to a function already on the path joins that function's node. */
    const bool *roots;    /* By function id: start from these. NULL for the whole tree. */
    enum tree_start start; /* Of a tree that is not inverted, and has no `roots`. */
    double least_share;    /* Leave out nodes below this share of the view's total. */
};

struct tree_node {
    uint32_t parent;
    uint32_t end; /* Its descendants are the ids up to this. */
    uint32_t depth;
    uint32_t function;
    /* A location on the line of the call between it and its parent; NO_ID for a root. Of several
     * lines, it is the one with most of the cost, if there is one. */
    uint32_t site;
    bool has_other_sites;        /* Other lines have some of the cost. */
    bool is_inclusive_estimated; /* These depend on how a context divides among inlined calls. */
    bool is_self_estimated;
    uint64_t calls;        /* 0 if unknown, as in an inverted tree. */
    struct cost inclusive; /* Holds the children that were left out, too. */
    struct cost self;      /* Inverted: the cost of stacks that begin here. */
    struct charge charge;  /* Not in an inverted tree. */
};

struct call_tree {
    struct tree_node *nodes; /* In preorder, the costliest child first. */
    uint32_t node_count;
};

struct call_tree *call_tree_create(const struct view *view, const struct tree_options *options);
void call_tree_destroy(struct call_tree *tree);
DEFINE_CLEANUP(call_tree, call_tree_destroy)

/* By function id, the cost of the nodes below the roots, counting recursion once.
 * These are the transitive callees of the roots, or in an inverted tree their callers. */
struct cost *call_tree_descendants(const struct call_tree *tree, uint32_t function_count);
