#include "analysis/waits/culprits.h"

#include "analysis/view/own_code.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

/* A caller with this much of a routine's time has it for itself. */
static const double sole_share = 0.95;

/* By frame, over all threads. */
static double *inclusive_times(const struct view *view)
{
    const struct costs *costs = &view->profile->stack_costs;
    uint32_t wall = profile_find_metric(view->profile, "wall");
    double *times = g_new0(double, view->frame_count + 1);
    for (size_t row = 0; wall != NO_ID && row < costs->count; row++)
        times[view->item_frames[costs->items[row]]] += (double)costs_value(costs, row, wall);
    for (uint32_t frame = view->frame_count; frame-- > 0;) {
        if (view->frames[frame].parent != NO_ID)
            times[view->frames[frame].parent] += times[frame];
    }
    return times;
}

/* By function. */
static bool *find_communicating(const struct view *view)
{
    bool *communicates = g_new0(bool, view->profile->function_count + 1);
    g_autofree bool *is_seen = g_new0(bool, view->frame_count + 1);
    const struct mpi_data *data = profile_mpi(view->profile);
    for (uint32_t id = 0; data && id < data->cost_count; id++) {
        for (uint32_t frame = view->item_frames[data->costs[id].node];
             frame != NO_ID && !is_seen[frame]; frame = view->frames[frame].parent)
            is_seen[frame] = communicates[view->frames[frame].function] = true;
    }
    return communicates;
}

/* The nearest own frame above an own frame; else NO_ID. */
static uint32_t own_caller(const struct view *view, const uint32_t *own, uint32_t frame)
{
    uint32_t parent = view->frames[frame].parent;
    return own[frame] != frame || parent == NO_ID ? NO_ID : own[parent];
}

/* What a frame of own code is to its caller. */
struct relation {
    bool is_shared; /* The routine has other callers too. */
    bool is_all;    /* The caller does little else. */
};

static struct relation *find_relations(const struct view *view, const uint32_t *own)
{
    g_autofree double *times = inclusive_times(view);
    g_autofree double *by_function = g_new0(double, view->profile->function_count + 1);
    g_autofree double *by_call = g_new0(double, view->frame_count + 1);
    g_autofree uint32_t *calls = id_array_create(view->frame_count);
    struct id_map call_ids = {0};
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        uint32_t caller = own_caller(view, own, frame), function = view->frames[frame].function;
        if (caller == NO_ID || view->frames[caller].function == function)
            continue;
        calls[frame] =
            id_map_intern(&call_ids, id_pair(view->frames[caller].function, function), frame);
        by_call[calls[frame]] += times[frame];
        by_function[function] += times[frame];
    }
    id_map_deinit(&call_ids);
    g_autofree bool *communicates = find_communicating(view);
    struct relation *relations = g_new0(struct relation, view->frame_count + 1);
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        uint32_t function = view->frames[frame].function;
        if (calls[frame] == NO_ID || communicates[function])
            continue;
        uint32_t caller = view->frames[own_caller(view, own, frame)].function;
        relations[frame] =
            (struct relation){by_call[calls[frame]] < sole_share * by_function[function],
                              by_call[calls[frame]] >= sole_share * by_function[caller]};
    }
    return relations;
}

/* The two steps from a piece's function, line and callee to its id. */
struct piece_ids {
    struct id_map calls, pieces;
};

static uint32_t name_piece(const struct view *view, struct piece_ids *ids, struct culprit culprit,
                           uint32_t fresh_id)
{
    const struct location *location = view_location(view, culprit.frame);
    uint32_t line = culprit.callee == NO_ID ? NO_ID : location->line;
    uint32_t call = id_map_intern(&ids->calls, id_pair(line, culprit.callee), ids->calls.count);
    return id_map_intern(&ids->pieces, id_pair(view->frames[culprit.frame].function, call),
                         fresh_id);
}

/* A function with one of the `independent` flags answers for itself. */
static struct culprit *find(const struct view *view, uint32_t independent)
{
    g_autofree uint32_t *own = view_own_frames(view);
    g_autofree struct relation *relations = find_relations(view, own);
    struct culprit *culprits = g_new(struct culprit, view->frame_count + 1);
    struct piece_ids ids = {0};
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        uint32_t parent = view->frames[frame].parent, function = view->frames[frame].function;
        bool is_independent = view->profile->functions[function].flags & independent;
        uint32_t caller = is_independent ? NO_ID : own_caller(view, own, frame);
        bool inherits = caller != NO_ID && culprits[caller].frame != caller;
        struct culprit culprit = {.frame = frame, .callee = NO_ID};
        if (own[frame] != NO_ID && own[frame] != frame) {
            culprit = culprits[parent];
            culprit.callee = culprit.callee == NO_ID ? function : culprit.callee;
        } else if (caller != NO_ID && relations[frame].is_shared &&
                   (!inherits || relations[frame].is_all)) {
            culprit = (struct culprit){.frame = caller, .callee = function};
        } else if (inherits) {
            culprit = culprits[caller];
        }
        culprit.id = name_piece(view, &ids, culprit, frame);
        culprits[frame] = culprit;
    }
    id_map_deinit(&ids.calls);
    id_map_deinit(&ids.pieces);
    return culprits;
}

struct culprit *find_culprits(const struct view *view)
{
    return find(view, 0);
}

struct culprit *find_culprits_in_teams(const struct view *view)
{
    return find(view, FUNCTION_OPENMP_BODY);
}
