/* Who calls whom, and from which line. Inlined calls are calls too. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/view/view.h"
#include "support/grouping.h"

struct graph_function {
    struct cost self;
    struct cost inclusive;
    struct charge charge;
    struct cost as_root; /* The part of `inclusive` that has no caller. */
    uint64_t calls;
    uint32_t cycle; /* From 1, in order of cost, for functions that call each other; else 0. */
    bool is_present;
    bool was_called;         /* `calls` is known. */
    bool inclusive_is_bound; /* See breakdown_row. */
};

/* All calls from one line of one function to another function. */
struct call_site {
    uint32_t caller;
    uint32_t callee;
    uint32_t location; /* Of one of the calls: it has the file and the line. */
    struct cost inclusive;
    struct charge charge; /* Of the callee's own lines, in these calls. */
    uint64_t calls;       /* 0 if unknown. */
    bool is_inlined;
    bool inclusive_is_bound;
};

struct call_graph {
    const struct view *view;
    struct graph_function *functions; /* By the profile's function id. */
    struct call_site *sites;          /* By falling cost. */
    uint32_t site_count;
    uint32_t cycle_count;
    struct grouping sites_by_caller;
    struct grouping sites_by_callee;
};

struct call_graph *call_graph_create(const struct view *tree);
void call_graph_destroy(struct call_graph *graph);
DEFINE_CLEANUP(call_graph, call_graph_destroy)

/* By function id, just the `cycle` of a counted view's graph, from its breakdown by function. */
uint32_t *counted_cycle_numbers(const struct breakdown *functions);
