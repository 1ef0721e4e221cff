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
    struct call_flow *amounts;
    struct call_flow *bases; /* NULL unless the measure is a rate. */
};

/* Rounded down, so that the parts never exceed the whole. */
static uint64_t proportion(uint64_t count, double part, double whole)
{
    return whole > 0 ? (uint64_t)((long double)count * MIN(part, whole) / whole) : 0;
}

static void expand(struct estimate *estimate, uint32_t id)
{
    struct tree_draft *draft = estimate->draft;
    struct call_flow *amounts = estimate->amounts, *bases = estimate->bases;
    uint32_t function = draft->nodes[id].function;
    struct cost cost = draft->nodes[id].inclusive, self = cost;
    double amount = call_flow_look_ahead(amounts, draft, id);
    double basis = bases ? call_flow_look_ahead(bases, draft, id) : 0;
    if (amount > 0)
        self.amount = proportion(cost.amount, call_flow_outlet(amounts, function), amount);
    if (basis > 0)
        self.basis = proportion(cost.basis, call_flow_outlet(bases, function), basis);
    draft->nodes[id].self = self;
    for_each_member (member, *call_flow_sites(amounts), function) {
        const struct call_site *site = &estimate->graph->sites[*member];
        struct cost part = {proportion(cost.amount, call_flow_weight(amounts, site), amount),
                            bases ? proportion(cost.basis, call_flow_weight(bases, site), basis)
                                  : 0};
        /* A small site may still add up with others to the same function. */
        if (part.amount > draft->least_amount / 16)
            tree_draft_add(draft, id, call_flow_far_end(amounts, site), part);
    }
}

void tree_draft_estimate(struct tree_draft *draft, const struct view *view,
                         const struct tree_options *options)
{
    OWNED(call_graph) *graph = call_graph_create(view);
    uint32_t function_count = view->profile->function_count;
    OWNED(call_flow) *amounts = call_flow_create(graph, options->is_inverted, false);
    OWNED(call_flow) *bases =
        view->measure.is_rate ? call_flow_create(graph, options->is_inverted, true) : NULL;
    struct estimate estimate = {draft, graph, amounts, bases};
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
