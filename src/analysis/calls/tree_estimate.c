#include "analysis/calls/call_graph.h"
#include "analysis/calls/tree_draft.h"
#include "support/array.h"

/* The paths through a graph are too many to list, so an estimate always stops somewhere. */
static const double least_estimated_share = 1e-5;
enum {
    NODE_LIMIT = 1000000
};

struct estimate {
    struct tree_draft *draft;
    const struct call_graph *graph;
    bool is_inverted;
    uint32_t *on_path; /* By function: the last node that it was found at or above. */
};

static uint32_t far_end(const struct estimate *estimate, const struct call_site *site)
{
    return estimate->is_inverted ? site->caller : site->callee;
}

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
    const struct call_graph *graph = estimate->graph;
    const struct grouping *sites =
        estimate->is_inverted ? &graph->sites_by_callee : &graph->sites_by_caller;
    const struct tree_node node = draft->nodes[id];
    for (uint32_t above = id; above != NO_ID; above = draft->nodes[above].parent)
        estimate->on_path[draft->nodes[above].function] = id;

    const struct graph_function *function = &graph->functions[node.function];
    struct cost own = estimate->is_inverted ? function->as_root : function->self;
    struct cost whole = own;
    for_each_member (site, *sites, node.function) {
        if (estimate->on_path[far_end(estimate, &graph->sites[*site])] != id)
            cost_add(&whole, graph->sites[*site].inclusive);
    }
    draft->nodes[id].self = whole.amount ? proportion(node.inclusive, own, whole) : node.inclusive;
    for_each_member (site, *sites, node.function) {
        uint32_t next = far_end(estimate, &graph->sites[*site]);
        struct cost cost = proportion(node.inclusive, graph->sites[*site].inclusive, whole);
        /* A small site may still add up with others to the same function. */
        if (estimate->on_path[next] != id && cost.amount > draft->least_amount / 16)
            tree_draft_add(draft, id, next, cost);
    }
}

void tree_draft_estimate(struct tree_draft *draft, const struct view *view,
                         const struct tree_options *options)
{
    OWNED(call_graph) *graph = call_graph_create(view);
    uint32_t function_count = view->profile->function_count;
    g_autofree uint32_t *on_path = id_array_create(function_count);
    struct estimate estimate = {draft, graph, options->is_inverted, on_path};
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
