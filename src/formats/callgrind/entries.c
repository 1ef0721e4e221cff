#include "formats/callgrind/entries.h"

#include "profile/bursts.h"
#include "support/array.h"
#include "symbols/by_address.h"

/* For a call that no edge has, as one past frames that the view leaves out. */
#define ANY_SITE NO_ID

static uint32_t real_context(const struct profile *profile, uint32_t location)
{
    return 2 * profile_real_function(profile, location);
}

/* With counts, inlined code belongs to the function that holds it, as in Callgrind's own files. */
static bool starts_context(const struct view *view, uint32_t frame)
{
    return profile_is_sampled(view->profile) || !view_frame_is_inlined(view, frame);
}

static uint32_t *contexts_of_frames(const struct view *view)
{
    uint32_t *contexts = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++)
        contexts[id] = starts_context(view, id) ? view->frames[id].function : NO_ID;
    g_autofree bool *outermost =
        view_outermost_frames(view, contexts, view->profile->function_count);
    for (uint32_t id = 0; id < view->frame_count; id++)
        contexts[id] = contexts[id] == NO_ID ? contexts[view->frames[id].parent]
                                             : 2 * contexts[id] + !outermost[id];
    return contexts;
}

static void sum_stack_calls(struct entries *entries)
{
    const struct view *view = entries->view;
    const struct costs *costs = &view->profile->stack_costs;
    struct costs *sums = &entries->stack_calls;
    for (uint32_t frame = 0; frame < view->frame_count; frame++)
        costs_add_row(sums, frame, 0, 0);
    for (uint32_t metric = 0; metric < view->profile->metric_count; metric++) {
        for (size_t row = 0; row < costs->count; row++) {
            uint32_t frame = view_row_frame(view, row);
            if (entries->threads[costs->threads[row]] && view_in_focus(view, frame))
                costs_add(sums, frame, metric, costs_value(costs, row, metric));
        }
        for (uint32_t frame = view->frame_count; frame-- > 0;) {
            if (view->frames[frame].parent != NO_ID)
                costs_add(sums, view->frames[frame].parent, metric,
                          costs_value(sums, frame, metric));
        }
    }
}

/* A call that a stack makes again and again, in a recursion, counts once. */
static struct grouping group_stack_calls(struct entries *entries, uint32_t context_count)
{
    const struct view *view = entries->view;
    sum_stack_calls(entries);
    g_autofree uint32_t *calls = id_array_create(view->frame_count);
    struct id_map known = {0};
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t parent = view->frames[id].parent;
        if (parent != NO_ID && starts_context(view, id)) {
            uint64_t key = id_pair(entries->frame_contexts[parent], entries->frame_contexts[id]);
            calls[id] = id_map_intern(&known, key, known.count);
        }
    }
    g_autofree bool *outermost = view_outermost_frames(view, calls, known.count);
    id_map_deinit(&known);
    for (uint32_t id = 0; id < view->frame_count; id++)
        calls[id] = outermost[id] ? entries->frame_contexts[view->frames[id].parent] : NO_ID;
    return grouping_create(calls, view->frame_count, context_count);
}

static struct grouping group_self_rows(const struct entries *entries, uint32_t context_count)
{
    const struct view *view = entries->view;
    const struct costs *costs = entries->self_costs;
    g_autofree uint32_t *contexts = id_array_create(costs->count);
    for (size_t row = 0; row < costs->count; row++) {
        if (!entries->threads[costs->threads[row]])
            continue;
        if (!entries->frame_contexts)
            contexts[row] = real_context(view->profile, costs->items[row]);
        else if (view_in_focus(view, view_row_frame(view, row)))
            contexts[row] = entries->frame_contexts[view_row_frame(view, row)];
    }
    return grouping_create(contexts, costs->count, context_count);
}

static struct grouping group_call_rows(const struct entries *entries, uint32_t context_count)
{
    const struct profile *profile = entries->view->profile;
    const struct costs *costs = &profile->call_costs;
    g_autofree uint32_t *contexts = id_array_create(costs->count);
    for (size_t row = 0; row < costs->count; row++) {
        if (entries->threads[costs->threads[row]])
            contexts[row] = real_context(profile, profile->edges[costs->items[row]].site);
    }
    return grouping_create(contexts, costs->count, context_count);
}

static struct grouping group_jumps(const struct entries *entries, uint32_t context_count)
{
    const struct profile *profile = entries->view->profile;
    uint32_t count = entries->options->with_jumps ? profile->jump_count : 0;
    g_autofree uint32_t *contexts = id_array_create(count);
    for (uint32_t id = 0; id < count; id++) {
        const struct jump *jump = &profile->jumps[id];
        /* The format cannot name another object as the target of a jump. */
        if (entries->threads[jump->thread] &&
            view_location_share(entries->view, jump->source) > 0 &&
            profile->locations[jump->source].module == profile->locations[jump->target].module)
            contexts[id] = real_context(profile, jump->source);
    }
    return grouping_create(contexts, count, context_count);
}

static bool has_members(const struct grouping *grouping, uint32_t group)
{
    return grouping->starts[group + 1] > grouping->starts[group];
}

/* The tree knows only which function a call entered, and the edges know where. */
static void index_targets(struct entries *entries)
{
    const struct profile *profile = entries->view->profile;
    for (uint32_t id = 0; id < profile->edge_count; id++) {
        const struct edge *edge = &profile->edges[id];
        if (edge->is_inner)
            continue;
        uint32_t callee = profile_real_function(profile, edge->target);
        id_map_intern(&entries->targets, id_pair(edge->site, callee), edge->target);
        id_map_intern(&entries->targets, id_pair(ANY_SITE, callee), edge->target);
    }
}

static uint64_t target_address(const struct entries *entries, uint32_t site, uint32_t callee)
{
    uint32_t target = id_map_find(&entries->targets, id_pair(site, callee));
    if (target == NO_ID)
        target = id_map_find(&entries->targets, id_pair(ANY_SITE, callee));
    return target == NO_ID ? 0 : entries->view->profile->locations[target].address;
}

void entries_init(struct entries *entries, const struct view *view,
                  const struct callgrind_options *options, const bool *threads)
{
    const struct profile *profile = view->profile;
    uint32_t count = 2 * profile->function_count;
    /* Counts are written as they were recorded, unless only the tree can tell what is selected. */
    bool follows_tree = profile_is_sampled(profile) || profile_has_bursts(profile) ||
                        view->location_shares || view->whole;
    *entries = (struct entries){.view = view,
                                .options = options,
                                .threads = threads,
                                .self_costs = follows_tree ? view->costs : &profile->self_costs,
                                .frame_contexts = follows_tree ? contexts_of_frames(view) : NULL,
                                .current = g_array_new(false, false, sizeof(struct entry))};
    if (follows_tree && options->with_addresses)
        index_targets(entries);
    entries->costs = group_self_rows(entries, count);
    entries->calls = options->without_calls ? grouping_create(NULL, 0, count)
                     : follows_tree         ? group_stack_calls(entries, count)
                                            : group_call_rows(entries, count);
    entries->jumps = group_jumps(entries, count);
    for (uint32_t context = 0; context < count; context++) {
        const struct function *function = &profile->functions[context_function(context)];
        if (has_members(&entries->costs, context) || has_members(&entries->calls, context) ||
            has_members(&entries->jumps, context))
            array_append(
                entries->contexts, entries->context_count,
                (struct placed_context){id_pair(function->module, function->file), context});
    }
    sort_by_address(entries->contexts, entries->context_count);
}

void entries_deinit(struct entries *entries)
{
    g_free(entries->frame_contexts);
    g_free(entries->contexts);
    costs_deinit(&entries->stack_calls);
    id_map_deinit(&entries->targets);
    grouping_deinit(&entries->costs);
    grouping_deinit(&entries->calls);
    grouping_deinit(&entries->jumps);
    g_array_unref(entries->current);
}

static struct spot spot_at(const struct entries *entries, uint32_t context, uint32_t location_id)
{
    const struct location *location = &entries->view->profile->locations[location_id];
    uint32_t own_file = entries->view->profile->functions[context_function(context)].file;
    bool has_line = !entries->options->without_lines && location->file != NO_ID;
    bool keeps_line = has_line || (!entries->options->without_lines && own_file == NO_ID);
    return (struct spot){.address = entries->options->with_addresses ? location->address : 0,
                         .context = context,
                         .file = has_line ? location->file : own_file,
                         .line = keeps_line ? location->line : 0};
}

static struct spot spot_of_frame(const struct entries *entries, uint32_t frame)
{
    return spot_at(entries, entries->frame_contexts[frame], entries->view->frames[frame].location);
}

static struct spot spot_of_location(const struct entries *entries, uint32_t location)
{
    const struct profile *profile = entries->view->profile;
    struct spot spot =
        spot_at(entries, real_context(profile, location),
                entries->view->without_inlining ? profile_outermost(profile, location) : location);
    /* The site of an inlined call has no address of its own. */
    spot.address = entries->options->with_addresses ? profile->locations[location].address : 0;
    return spot;
}

static struct entry stack_call(const struct entries *entries, uint32_t frame)
{
    const struct view *view = entries->view;
    uint32_t caller = view->frames[frame].parent, function = view->frames[frame].function;
    const struct function *callee = &view->profile->functions[function];
    uint64_t address = target_address(entries, view->frames[caller].location, function);
    return (struct entry){.kind = ENTRY_CALL,
                          .at = spot_of_frame(entries, caller),
                          .target = {.address = address,
                                     .context = entries->frame_contexts[frame],
                                     .file = callee->file,
                                     .line = callee->line},
                          .count = view->frame_calls ? view->frame_calls[frame] : 0,
                          .costs = &entries->stack_calls,
                          .row = frame};
}

static struct entry counted_call(const struct entries *entries, uint32_t row)
{
    const struct view *view = entries->view;
    const struct costs *costs = &view->profile->call_costs;
    const struct edge *edge = &view->profile->edges[costs->items[row]];
    struct spot target = spot_of_location(entries, edge->target);
    /* Its line is taken to be in the file of its function. */
    const struct function *callee = &view->profile->functions[context_function(target.context)];
    if (target.file != callee->file)
        target = (struct spot){target.address, target.context, callee->file, callee->line};
    return (struct entry){.kind = ENTRY_CALL,
                          .at = spot_of_location(entries, edge->site),
                          .target = target,
                          .count = costs->tallies[row],
                          .costs = costs,
                          .row = row};
}

static int compare_spots(const struct spot *left, const struct spot *right)
{
    if (left->address != right->address)
        return compare_values(left->address, right->address);
    if (left->context != right->context)
        return compare_values(left->context, right->context);
    return compare_values(id_pair(left->file, left->line), id_pair(right->file, right->line));
}

int entry_compare(const void *left_pointer, const void *right_pointer)
{
    const struct entry *left = left_pointer, *right = right_pointer;
    int order = compare_spots(&left->at, &right->at);
    if (order == 0)
        order = compare_values(left->kind, right->kind);
    return order ? order : compare_spots(&left->target, &right->target);
}

const GArray *entries_of(struct entries *entries, uint32_t context)
{
    const struct view *view = entries->view;
    const struct costs *costs = entries->self_costs;
    g_array_set_size(entries->current, 0);
    for_each_member (row, entries->costs, context) {
        struct entry entry = {.kind = ENTRY_COST,
                              .at = entries->frame_contexts
                                        ? spot_of_frame(entries, view_row_frame(view, *row))
                                        : spot_of_location(entries, costs->items[*row]),
                              .costs = costs,
                              .row = *row};
        g_array_append_val(entries->current, entry);
    }
    for_each_member (call, entries->calls, context) {
        struct entry entry =
            entries->frame_contexts ? stack_call(entries, *call) : counted_call(entries, *call);
        g_array_append_val(entries->current, entry);
    }
    for_each_member (id, entries->jumps, context) {
        const struct jump *jump = &view->profile->jumps[*id];
        double share = view_location_share(view, jump->source);
        struct entry entry = {.kind = jump->is_conditional ? ENTRY_BRANCH : ENTRY_JUMP,
                              .at = spot_of_location(entries, jump->source),
                              .target = spot_of_location(entries, jump->target),
                              .count = scaled_count(jump->taken, share),
                              .executed = scaled_count(jump->executed, share)};
        g_array_append_val(entries->current, entry);
    }
    g_array_sort(entries->current, entry_compare);
    return entries->current;
}
