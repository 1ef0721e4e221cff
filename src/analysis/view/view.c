#include "analysis/view/view.h"

#include "analysis/loops/loops.h"
#include "analysis/view/own_code.h"
#include "analysis/view/own_frames.h"
#include "support/array.h"
#include "support/components.h"

static void find_focus(struct view *view, const struct selection *selection)
{
    view->in_focus = g_new(bool, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        bool is_on_line = selection->focus_lines && selection->focus_lines[frame->location] &&
                          !view_frame_is_loop(view, id);
        view->in_focus[id] = selection->focus[frame->function] || is_on_line ||
                             (frame->parent != NO_ID && view->in_focus[frame->parent]);
    }
}

static void sum_self_costs(struct view *view)
{
    for (size_t row = 0; row < view->costs->count; row++) {
        if (!view_keeps_row(view, row))
            continue;
        __builtin_prefetch(&view->frames[view_upcoming_frame(view, row)].self);
        uint32_t frame = view_row_frame(view, row);
        cost_add(&view->frames[frame].self, measure_row(&view->measure, view->costs, row));
        if (view->frame_calls)
            view->frame_calls[frame] += view->costs->tallies[row];
    }
}

static void sum_calls(struct view *view)
{
    const struct profile *profile = view->profile;
    view->call_count = profile->edge_count;
    view->calls = g_new0(struct call, view->call_count + 1);
    for (uint32_t id = 0; id < view->call_count; id++) {
        const struct edge *edge = &profile->edges[id];
        view->calls[id] = (struct call){.site = view->item_frames[edge->site],
                                        .caller = profile_real_function(profile, edge->site),
                                        .callee = profile_real_function(profile, edge->target)};
    }
    const struct costs *costs = &profile->call_costs;
    for (size_t row = 0; row < costs->count; row++) {
        if (!view->threads[costs->threads[row]])
            continue;
        struct call *call = &view->calls[costs->items[row]];
        struct cost cost = measure_row(&view->measure, costs, row);
        cost_add(&call->inclusive, cost);
        call->count += costs->tallies[row];
        /* Calls that stay inside a component would count more than once. */
        if (!view_call_is_recursive(view, call))
            cost_add(&view->frames[call->site].inclusive, cost);
    }
}

static void sum_inclusive_costs(struct view *view)
{
    for (uint32_t id = view->frame_count; id-- > 0;) {
        struct frame *frame = &view->frames[id];
        cost_add(&view->total, frame->self);
        cost_add(&frame->inclusive, frame->self);
        if (frame->parent != NO_ID)
            cost_add(&view->frames[frame->parent].inclusive, frame->inclusive);
        else if (view->calls && !view->whole)
            cost_add(&view->components[view->function_components[frame->function]].inclusive,
                     frame->inclusive);
    }
}

static void create_components(struct view *view)
{
    const struct profile *profile = view->profile;
    const struct costs *costs = &profile->call_costs;
    g_autofree uint32_t *callers = id_array_create(profile->edge_count);
    g_autofree uint32_t *callees = id_array_create(profile->edge_count);
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t edge = costs->items[row];
        if (callers[edge] != NO_ID || !view->pools[costs->threads[row]] ||
            (costs->tallies[row] == 0 && measure_row(&view->measure, costs, row).amount == 0))
            continue;
        callers[edge] = profile_real_function(profile, profile->edges[edge].site);
        callees[edge] = profile_real_function(profile, profile->edges[edge].target);
    }
    view->function_components = find_components(profile->function_count, callers, callees,
                                                profile->edge_count, &view->component_count);
    view->components = g_new0(struct component, view->component_count + 1);
    for (uint32_t function = 0; function < profile->function_count; function++)
        view->components[view->function_components[function]].size++;
}

/* A focus on inlined code keeps the same lines of every context, so it splits nothing. */
static bool is_context_kept(const struct view *view, uint32_t frame)
{
    while (view_frame_is_inlined(view, frame))
        frame = view->frames[frame].parent;
    return view_in_focus(view, frame);
}

static void find_kept_shares(struct view *view)
{
    const struct profile *profile = view->profile;
    const struct costs *costs = view->costs;
    g_autofree uint64_t *kept = g_new0(uint64_t, profile->location_count + 1);
    g_autofree uint64_t *all = g_new0(uint64_t, profile->location_count + 1);
    g_autofree bool *is_left_out = g_new0(bool, profile->function_count + 1);
    view->is_function_split = g_new0(bool, profile->function_count + 1);
    for (size_t row = 0; row < costs->count; row++) {
        if (!view->pools[profile->threads[costs->threads[row]].pool])
            continue;
        uint32_t location = profile->nodes[costs->items[row]].location;
        uint32_t function = profile_real_function(profile, location);
        all[location] += costs_value(costs, row, 0);
        if (view_keeps_row(view, row)) {
            kept[location] += costs_value(costs, row, 0);
            view->is_function_split[function] |= is_context_kept(view, view_row_frame(view, row));
        } else {
            is_left_out[function] = true;
        }
    }
    for (uint32_t function = 0; function < profile->function_count; function++)
        view->is_function_split[function] &= is_left_out[function];
    view->location_shares = g_new(float, profile->location_count + 1);
    for (uint32_t id = 0; id < profile->location_count; id++)
        view->location_shares[id] = all[id] ? (float)((double)kept[id] / (double)all[id]) : 0;
}

static bool is_focus_estimated(const struct view *view, const bool *focus)
{
    for (uint32_t function = 0; function < view->profile->function_count; function++) {
        bool is_in_cycle = view->components[view->function_components[function]].size > 1;
        if (view->is_function_split[function] || (focus[function] && is_in_cycle))
            return true;
    }
    return false;
}

bool metric_has_inclusive_costs(const struct profile *profile, uint32_t metric)
{
    bool has_recorded_tree =
        profile_is_exact(profile) && profile->node_count > 0 && !profile->is_tree_estimated;
    bool calls_nothing = profile->edge_count == 0 && profile_is_exact(profile);
    bool is_all_zero = !profile->self_costs.values[metric] && profile->edge_count > 0;
    return profile_is_sampled(profile) || has_recorded_tree || calls_nothing || is_all_zero ||
           profile->call_costs.values[metric];
}

/* Returns whether that splits a pool. */
static bool select_threads(struct view *view, const bool *threads)
{
    const struct profile *profile = view->profile;
    view->threads = g_new(bool, profile->thread_count + 1);
    view->pools = g_new0(bool, profile->thread_count + 1);
    for (uint32_t thread = 0; thread < profile->thread_count; thread++) {
        view->threads[thread] = !threads || threads[thread];
        view->pools[profile->threads[thread].pool] |= view->threads[thread];
    }
    bool splits_pool = false;
    for (uint32_t thread = 0; thread < profile->thread_count; thread++)
        splits_pool |= view->pools[profile->threads[thread].pool] && !view->threads[thread];
    return splits_pool;
}

static struct view *create_view(const struct profile *profile, const struct selection *selection,
                                const struct measure *measure, bool is_flat)
{
    struct view *view = g_new(struct view, 1);
    *view = (struct view){.profile = profile,
                          .measure = *measure,
                          .without_inlining = selection->without_inlining,
                          .costs = is_flat ? &profile->self_costs : &profile->stack_costs};
    for (uint32_t term = 0; term < measure->amount.count; term++)
        view->knows_inclusive |=
            metric_has_inclusive_costs(profile, measure->amount.terms[term].metric);
    bool splits_pool = select_threads(view, selection->threads);
    if (selection->with_loops)
        view->loops = loops_find(
            profile, (struct loop_options){selection->without_inlining, is_own_file, NULL});
    struct frame_layout layout = lay_out_frames(
        profile, (struct frame_options){is_flat, selection->without_inlining, view->loops});
    view->frames = layout.frames;
    view->frame_count = layout.frame_count;
    view->item_frames = layout.item_frames;
    view->frame_loops = layout.frame_loops;
    if (selection->focus)
        find_focus(view, selection);

    bool is_counted = !profile_is_sampled(profile);
    if (is_counted)
        create_components(view);
    if (is_flat)
        sum_calls(view);
    else if (is_counted)
        view->frame_calls = g_new0(uint64_t, view->frame_count + 1);
    sum_self_costs(view);
    sum_inclusive_costs(view);
    view->unfocused_total = selection->focus ? view_measure_total(view, measure) : view->total;
    view->sample_weight = view_sample_weight(view, measure, view->unfocused_total);
    if (view->frame_calls && (selection->focus || splits_pool)) {
        find_kept_shares(view);
        view->is_estimate = selection->focus && profile->is_tree_estimated &&
                            is_focus_estimated(view, selection->focus);
    }
    return view;
}

/* Takes over `whole`, and shares with it all that is not by frame. */
static struct view *create_own_view(struct view *whole)
{
    const struct profile *profile = whole->profile;
    struct frame_layout all = {whole->frames, whole->frame_count, NULL, whole->frame_loops};
    struct own_frames own = fold_to_own_frames(profile, &all, whole->loops, whole->in_focus);
    g_autofree uint32_t *frames = own.layout.item_frames;
    struct view *view = g_new(struct view, 1);
    *view = *whole;
    view->whole = whole;
    view->flat = NULL;
    view->is_estimate |= profile->is_tree_estimated;
    view->frames = own.layout.frames;
    view->frame_count = own.layout.frame_count;
    view->frame_loops = own.layout.frame_loops;
    view->frame_callees = own.callees;
    view->in_focus = own.in_focus;
    uint32_t item_count = whole->calls ? profile->location_count : profile->node_count;
    view->item_frames = g_new(uint32_t, item_count + 1);
    for (uint32_t item = 0; item < item_count; item++)
        view->item_frames[item] = frames[whole->item_frames[item]];

    view->frame_calls = whole->frame_calls ? g_new0(uint64_t, view->frame_count + 1) : NULL;
    for (uint32_t id = 0; id < whole->frame_count; id++) {
        cost_add(&view->frames[frames[id]].self, whole->frames[id].self);
        if (view->frame_calls && !view_frame_is_charged(view, frames[id]))
            view->frame_calls[frames[id]] = whole->frame_calls[id];
    }
    view->total = (struct cost){0};
    sum_inclusive_costs(view);
    return view;
}

struct view *view_create(const struct profile *profile, const struct selection *selection,
                         GError **error)
{
    struct measure measure;
    if (!measure_find(&measure, profile, selection->metric, error))
        return NULL;
    bool has_tree = profile->node_count > 0 || profile_is_sampled(profile);
    struct view *view = create_view(profile, selection, &measure, !has_tree);
    if (has_tree && profile->is_tree_estimated && !profile->has_pools && !selection->focus)
        view->flat = create_view(profile, selection, &measure, true);
    return selection->only_own ? create_own_view(view) : view;
}

void view_destroy(struct view *view)
{
    void *by_frame[] = {view->frames,      view->item_frames, view->in_focus,
                        view->frame_calls, view->frame_loops, view->frame_callees};
    for (size_t index = 0; index < G_N_ELEMENTS(by_frame); index++)
        g_free(by_frame[index]);
    if (view->whole) {
        view_destroy(view->whole);
        g_free(view);
        return;
    }
    g_clear_pointer(&view->flat, view_destroy);
    g_clear_pointer(&view->loops, loops_destroy);
    void *shared[] = {view->threads,
                      view->pools,
                      view->calls,
                      view->location_shares,
                      view->is_function_split,
                      view->components,
                      view->function_components};
    for (size_t index = 0; index < G_N_ELEMENTS(shared); index++)
        g_free(shared[index]);
    g_free(view);
}

struct cost view_measure_total(const struct view *view, const struct measure *measure)
{
    struct cost total = {0};
    for (size_t row = 0; row < view->costs->count; row++) {
        if (view->threads[view->costs->threads[row]])
            cost_add(&total, measure_row(measure, view->costs, row));
    }
    return total;
}

double view_sample_weight(const struct view *view, const struct measure *measure, struct cost total)
{
    const struct profile *profile = view->profile;
    uint32_t metric = profile_find_metric(profile, measure->name);
    double squares = 0;
    for (uint32_t index = 0; index < profile->weight_squares_count; index++) {
        const struct weight_squares *each = &profile->weight_squares[index];
        squares += each->metric == metric && view->threads[each->thread] ? each->sum : 0;
    }
    return squares / (double)MAX(total.amount, 1);
}

uint32_t *view_own_frames(const struct view *view)
{
    const bool *own = own_functions(view->profile);
    uint32_t *owners = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (own[frame->function])
            owners[id] = id;
        else if (frame->parent != NO_ID)
            owners[id] = owners[frame->parent];
    }
    return owners;
}

bool *view_outermost_frames(const struct view *view, const uint32_t *ids, uint32_t id_count)
{
    bool *outermost = g_new0(bool, view->frame_count + 1);
    g_autofree uint32_t *covered_until = g_new0(uint32_t, id_count + 1);
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        if (ids[frame] != NO_ID && frame >= covered_until[ids[frame]]) {
            outermost[frame] = true;
            covered_until[ids[frame]] = view->frames[frame].end;
        }
    }
    return outermost;
}
