#include "profile/tree/context_nodes.h"

#include <string.h>

#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

enum {
    LARGE_PROFILE_LOCATIONS = 50000
};

static const double trifling_share = 2e-6;
/* Code that only leads to cost is worth seeing too, but less so. */
static const double caller_weight = 0.02;
static const double helper_share = 0.005;

/* By function id: whether it has next to nothing of any metric. */
static bool *find_trifles(const struct profile *profile)
{
    const struct costs *selves = &profile->self_costs, *calls = &profile->call_costs;
    bool *is_trifle = g_new(bool, profile->function_count + 1);
    memset(is_trifle, true, profile->function_count);
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        g_autofree double *weights = g_new0(double, profile->function_count + 1);
        for (size_t row = 0; row < selves->count; row++) {
            uint64_t amount = costs_value(selves, row, metric);
            if (amount > 0)
                weights[profile_real_function(profile, selves->items[row])] += (double)amount;
        }
        for (size_t row = 0; calls->values[metric] && row < calls->count; row++)
            weights[profile_real_function(profile, profile->edges[calls->items[row]].site)] +=
                caller_weight * (double)calls->values[metric][row];
        double most = trifling_share * (double)costs_total(selves, metric);
        for (uint32_t function = 0; function < profile->function_count; function++)
            is_trifle[function] &= weights[function] <= most;
    }
    return is_trifle;
}

uint32_t *tree_places(struct profile *profile, bool folds_trifles)
{
    uint32_t count = profile->location_count;
    uint32_t *places = id_array_create(count);
    g_autofree bool *is_trifle =
        folds_trifles && count > LARGE_PROFILE_LOCATIONS ? find_trifles(profile) : NULL;
    for (uint32_t id = 0; id < count; id++) {
        struct location place = profile->locations[id];
        bool is_folded = profile->folding == FOLD_ALL_CODE ||
                         (is_trifle && is_trifle[profile_real_function(profile, id)]);
        bool stays = !is_folded || place.address == 0 || place.module == MARKER_MODULE;
        place.address = 0;
        places[id] = stays ? id : profile_intern_location(profile, place);
    }
    return places;
}

/* By function id: whether it has little of any metric, even with its callees. */
static bool *find_helpers(const struct profile *profile)
{
    const struct costs *calls = &profile->call_costs;
    bool *is_helper = g_new(bool, profile->function_count + 1);
    memset(is_helper, true, profile->function_count);
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        g_autofree uint64_t *amounts = g_new0(uint64_t, profile->function_count + 1);
        for (size_t row = 0; calls->values[metric] && row < calls->count; row++)
            amounts[profile_real_function(profile, profile->edges[calls->items[row]].target)] +=
                calls->values[metric][row];
        double most = helper_share * (double)costs_total(&profile->self_costs, metric);
        for (uint32_t id = 0; id < profile->function_count; id++)
            is_helper[id] &= (double)amounts[id] <= most;
    }
    return is_helper;
}

/* An edge, by the places of its ends. */
struct call {
    uint32_t site;
    uint32_t caller; /* The real function. */
    uint32_t entry;
    bool leaves_runtime; /* From the OpenMP runtime into the program. */
    bool skips_caller;   /* If that was itself called from the same side. */
};

static struct call *describe_calls(const struct profile *profile, const uint32_t *places,
                                   const uint8_t *sides)
{
    g_autofree bool *is_helper = sides ? find_helpers(profile) : NULL;
    g_autofree bool *is_runtime = g_new(bool, profile->module_count);
    for (uint32_t module = 0; module < profile->module_count; module++)
        is_runtime[module] = openmp_frame_kind(&profile->modules[module]) == FRAME_RUNTIME;
    struct call *calls = g_new(struct call, profile->edge_count + 1);
    for (uint32_t id = 0; id < profile->edge_count; id++) {
        const struct edge *edge = &profile->edges[id];
        uint32_t from = profile->locations[edge->site].module;
        uint32_t to = profile->locations[edge->target].module;
        uint32_t caller = profile_real_function(profile, edge->site);
        calls[id] = (struct call){
            .site = places[edge->site],
            .caller = caller,
            .entry = places[profile_outermost(profile, edge->target)],
            .leaves_runtime = from != NO_ID && to != NO_ID && is_runtime[from] &&
                              openmp_frame_kind(&profile->modules[to]) == FRAME_PROGRAM,
            .skips_caller = sides && is_helper[caller] &&
                            profile->locations[edge->site].inlined_at == NO_ID &&
                            sides[caller] == sides[profile_real_function(profile, edge->target)]};
    }
    return calls;
}

/* The program's call that led into the runtime, if `body` is a region or task of that program. */
static uint32_t fork_above(const struct profile *profile, uint32_t node, uint32_t body)
{
    while (node != NO_ID && is_in_openmp_runtime(profile, profile->nodes[node].location))
        node = profile->nodes[node].parent;
    if (node == NO_ID)
        return NO_ID;
    uint32_t module = profile->locations[profile->nodes[node].location].module;
    const struct function *function = &profile->functions[profile->locations[body].function];
    bool is_body = (function->flags & FUNCTION_OPENMP_BODY) || function->module == module;
    return is_body && openmp_frame_kind(&profile->modules[module]) == FRAME_PROGRAM ? node : NO_ID;
}

/* The node of the call's site, in the context that starts at `entry`. */
static uint32_t site_node(struct profile *profile, uint32_t entry, const struct call *call,
                          const uint8_t *sides)
{
    uint32_t fork = call->leaves_runtime ? fork_above(profile, entry, call->entry) : NO_ID;
    if (fork != NO_ID)
        return fork;
    struct node start = profile->nodes[entry];
    if (call->skips_caller && start.parent != NO_ID &&
        sides[profile->locations[profile->nodes[start.parent].location].function] ==
            sides[call->caller])
        return start.parent;
    if (start.location == call->site)
        return entry;
    /* Control also passes to other functions without a call, as to a cold part that has no name. */
    bool is_own = profile->locations[start.location].function == call->caller;
    return profile_intern_node(profile, is_own ? start.parent : entry, call->site);
}

uint32_t *context_nodes(struct profile *profile, const uint32_t *places, const uint8_t *sides)
{
    g_autofree struct call *calls = describe_calls(profile, places, sides);
    uint32_t *nodes = id_array_create(profile->context_count);
    for (uint32_t id = 0; id < profile->context_count; id++) {
        struct context context = profile->contexts[id];
        if (context.parent == NO_ID) {
            nodes[id] = profile_intern_node(profile, NO_ID,
                                            places[profile_outermost(profile, context.start)]);
        } else if (context.edge == NO_ID) {
            nodes[id] = profile_intern_node(
                profile, nodes[context.parent],
                profile_intern_address(profile, MARKER_MODULE, MARKER_MERGED_CALLS));
        } else if (profile->edges[context.edge].is_inner) {
            nodes[id] = nodes[context.parent];
        } else {
            const struct call *call = &calls[context.edge];
            nodes[id] = profile_intern_node(
                profile, site_node(profile, nodes[context.parent], call, sides), call->entry);
        }
    }
    return nodes;
}
