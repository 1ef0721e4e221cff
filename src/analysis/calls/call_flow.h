/* A counted profile's cost as a flow along its calls, downwards to self costs or upwards to roots.
 *
 * An estimated tree holds a function once on each path. Cost that would flow back to the path
 * belongs higher up, so a call is weighed by the part of its cost that never does. That keeps each
 * function's self cost over the whole tree, in cycles too. */
#pragma once

#include "analysis/calls/call_graph.h"
#include "analysis/calls/tree_draft.h"

struct call_flow;

/* Of the costs' amounts, or else of their bases. */
struct call_flow *call_flow_create(const struct call_graph *graph, bool is_upward,
                                   bool is_of_basis);
void call_flow_destroy(struct call_flow *flow);
DEFINE_CLEANUP(call_flow, call_flow_destroy)

/* What leaves the flow at a function. */
double call_flow_outlet(const struct call_flow *flow, uint32_t function);
const struct grouping *call_flow_sites(const struct call_flow *flow);
uint32_t call_flow_far_end(const struct call_flow *flow, const struct call_site *site);

/* Looks ahead from the end of a path, and gives the weight of its outlet and all its calls. */
double call_flow_look_ahead(struct call_flow *flow, const struct tree_draft *draft, uint32_t node);
/* Of one of those calls. */
double call_flow_weight(const struct call_flow *flow, const struct call_site *site);
