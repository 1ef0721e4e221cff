#include "analysis/calls/call_flow.h"
#include "analysis/calls/tree_draft.h"

/* The paths through a graph are too many to list, so an estimate always stops somewhere. */
static const double least_estimated_share = 1e-5;
enum {
    NODE_LIMIT = 1000000
};

struct estimate {
    struct tree_draft *draft;
    const struct call_graph *graph;
    struct call_flow *flow;
};

/* What `part` is of `whole`, applied to `cost`. */
static struct cost proportion(struct cost cost, struct cost part, struct cost whole)
{
    if (whole.amount == 0)
        return (struct cost){0};
    unsigned __int128 amount = (unsigned __int128)cost.amount * part.amount / whole.amount;
    unsigned __int128 basis =
        whole.basis ? (unsigned __int128)cost.basis * part.basis / whole.basis : 0;
    return (struct cost){(uint64_t)amount, (uint64_t)basis};
}

static void expand(struct estimate *estimate, uint32_t id)
{
    struct tree_draft *draft = estimate->draft;
    struct call_flow *flow = estimate->flow;
    const struct call_site *sites = estimate->graph->sites;
    const struct tree_node node = draft->nodes[id];
    call_flow_start_path(flow);
    for (uint32_t above = id; above != NO_ID; above = draft->nodes[above].parent)
        call_flow_add_to_path(flow, draft->nodes[above].function);
    call_flow_look_ahead(flow, node.function);

    struct cost own = call_flow_outlet(flow, node.function), whole = own;
    for_each_member (site, *call_flow_sites(flow), node.function)
        cost_add(&whole, call_flow_weight(flow, &sites[*site]));
    draft->nodes[id].self = whole.amount ? proportion(node.inclusive, own, whole) : node.inclusive;
    for_each_member (site, *call_flow_sites(flow), node.function) {
        struct cost cost = proportion(node.inclusive, call_flow_weight(flow, &sites[*site]), whole);
        /* A small site may still add up with others to the same function. */
        if (cost.amount > draft->least_amount / 16)
            tree_draft_add(draft, id, call_flow_far_end(flow, &sites[*site]), cost);
    }
}

void tree_draft_estimate(struct tree_draft *draft, const struct view *view,
                         const struct tree_options *options)
{
    OWNED(call_graph) *graph = call_graph_create(view);
    uint32_t function_count = view->profile->function_count;
    OWNED(call_flow) *flow = call_flow_create(graph, options->is_inverted);
    struct estimate estimate = {draft, graph, flow};
    uint64_t root_amount = 0;
    for (uint32_t id = 0; id < function_count; id++) {
        const struct graph_function *function = &graph->functions[id];
        struct cost cost = options->roots         ? function->inclusive
                           : options->is_inverted ? function->self
                                                  : function->as_root;
        if (cost.amount > 0 && (!options->roots || options->roots[id])) {
            tree_draft_add(draft, NO_ID, id, cost);
            root_amount += cost.amount;
        }
    }
    draft->least_amount =
        MAX(draft->least_amount, scaled_count(root_amount, least_estimated_share));
    for (uint32_t id = 0; id < draft->count && draft->count < NODE_LIMIT; id++) {
        if (draft->nodes[id].inclusive.amount >= draft->least_amount)
            expand(&estimate, id);
    }
}
