#include "analysis/calls/call_flow.h"

/* Cost is followed through so many functions, and along calls with this share of their function's
 * flow. The rest is taken never to come back. */
enum {
    FOLLOWED_LIMIT = 200,
    SWEEP_LIMIT = 100,
};
static const double least_followed_share = 1e-3;
static const double settled_change = 1e-3;

struct station {
    uint64_t path;  /* The latest for which it was on the path or followed. */
    double through; /* All its flow, but for that to itself. */
    double kept;    /* The part of that which never reaches the path. */
    double arriving;
};

struct link {
    uint32_t to;
    double share;
};

struct followed {
    uint32_t function;
    uint32_t links_end;
    double unfollowed_share;
};

struct call_flow {
    const struct call_graph *graph;
    bool is_upward;
    bool is_of_basis;
    uint64_t path;
    struct station *stations; /* By function. */
    struct link *links;       /* With room for every site. */
    struct followed followed[FOLLOWED_LIMIT];
    uint32_t followed_count;
};

static double size_of(const struct call_flow *flow, struct cost cost)
{
    return (double)(flow->is_of_basis ? cost.basis : cost.amount);
}

static double carried_by(const struct call_flow *flow, const struct call_site *site)
{
    return site->caller == site->callee ? 0 : size_of(flow, site->uncapped);
}

double call_flow_outlet(const struct call_flow *flow, uint32_t function)
{
    const struct graph_function *own = &flow->graph->functions[function];
    return size_of(flow, flow->is_upward ? own->as_root : own->self);
}

const struct grouping *call_flow_sites(const struct call_flow *flow)
{
    return flow->is_upward ? &flow->graph->sites_by_callee : &flow->graph->sites_by_caller;
}

uint32_t call_flow_far_end(const struct call_flow *flow, const struct call_site *site)
{
    return flow->is_upward ? site->caller : site->callee;
}

struct call_flow *call_flow_create(const struct call_graph *graph, bool is_upward, bool is_of_basis)
{
    uint32_t function_count = graph->view->profile->function_count;
    struct call_flow *flow = g_new(struct call_flow, 1);
    *flow = (struct call_flow){.graph = graph,
                               .is_upward = is_upward,
                               .is_of_basis = is_of_basis,
                               .stations = g_new0(struct station, function_count + 1),
                               .links = g_new(struct link, graph->site_count + 1)};
    for (uint32_t function = 0; function < function_count; function++)
        flow->stations[function].through = call_flow_outlet(flow, function);
    for (const struct call_site *site = graph->sites; site < graph->sites + graph->site_count;
         site++) {
        double amount = carried_by(flow, site);
        flow->stations[is_upward ? site->callee : site->caller].through += amount;
        flow->stations[call_flow_far_end(flow, site)].arriving += amount;
    }
    return flow;
}

void call_flow_destroy(struct call_flow *flow)
{
    g_free(flow->stations);
    g_free(flow->links);
    g_free(flow);
}

static void start_path(struct call_flow *flow, const struct tree_draft *draft, uint32_t node)
{
    flow->path++;
    flow->followed_count = 0;
    for (; node != NO_ID; node = draft->nodes[node].parent) {
        flow->stations[draft->nodes[node].function].path = flow->path;
        flow->stations[draft->nodes[node].function].kept = 0;
    }
}

/* Returns whether the site leads to the path or to a function that is followed. */
static bool follow(struct call_flow *flow, const struct call_site *site, double share)
{
    uint32_t function = call_flow_far_end(flow, site);
    struct station *station = &flow->stations[function];
    /* Only a call that is a bound can lead back. */
    if (station->path != flow->path && site->inclusive_is_bound && share >= least_followed_share &&
        flow->followed_count < FOLLOWED_LIMIT) {
        station->path = flow->path;
        station->kept = 1;
        flow->followed[flow->followed_count++].function = function;
    }
    return station->path == flow->path;
}

/* Adds to the links, and returns the share of the function's flow that is in none. */
static double follow_calls(struct call_flow *flow, uint32_t function, uint32_t *link_count)
{
    double unfollowed = 1;
    for_each_member (id, *call_flow_sites(flow), function) {
        const struct call_site *site = &flow->graph->sites[*id];
        if (carried_by(flow, site) == 0)
            continue;
        double share = carried_by(flow, site) / flow->stations[function].through;
        if (follow(flow, site, share)) {
            flow->links[(*link_count)++] = (struct link){call_flow_far_end(flow, site), share};
            unfollowed -= share;
        }
    }
    return MAX(unfollowed, 0);
}

/* One round of Gauss and Seidel's method. Returns whether nothing changed much. */
static bool sweep(struct call_flow *flow)
{
    bool has_settled = true;
    for (uint32_t index = flow->followed_count; index-- > 0;) {
        const struct followed *followed = &flow->followed[index];
        double kept = followed->unfollowed_share;
        for (uint32_t link = index ? followed[-1].links_end : 0; link < followed->links_end; link++)
            kept += flow->links[link].share * flow->stations[flow->links[link].to].kept;
        struct station *station = &flow->stations[followed->function];
        has_settled &= station->kept - kept <= settled_change * kept;
        station->kept = kept;
    }
    return has_settled;
}

double call_flow_look_ahead(struct call_flow *flow, const struct tree_draft *draft, uint32_t node)
{
    uint32_t function = draft->nodes[node].function;
    start_path(flow, draft, node);
    for_each_member (id, *call_flow_sites(flow), function)
        follow(flow, &flow->graph->sites[*id], 1);
    uint32_t link_count = 0;
    for (uint32_t index = 0; index < flow->followed_count; index++) {
        struct followed *followed = &flow->followed[index];
        followed->unfollowed_share = follow_calls(flow, followed->function, &link_count);
        followed->links_end = link_count;
    }
    for (unsigned sweeps = 0; sweeps < SWEEP_LIMIT && !sweep(flow);)
        sweeps++;

    double whole = call_flow_outlet(flow, function);
    for_each_member (id, *call_flow_sites(flow), function)
        whole += call_flow_weight(flow, &flow->graph->sites[*id]);
    return whole;
}

double call_flow_weight(const struct call_flow *flow, const struct call_site *site)
{
    const struct station *far = &flow->stations[call_flow_far_end(flow, site)];
    /* More arrives than goes on where a function jumps into another, such as a nameless cold part.
     */
    double passing = far->arriving > far->through ? far->through / far->arriving : 1;
    return carried_by(flow, site) * passing * (far->path == flow->path ? far->kept : 1);
}
