#include "formats/callgrind/entries.h"

#include <stdlib.h>

#include "support/array.h"

static uint32_t real_context(const struct profile *profile, uint32_t location)
{
    return 2 * profile_real_function(profile, location);
}

static uint32_t *contexts_of_frames(const struct view *view)
{
    uint32_t *contexts = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        contexts[id] = view->has_stacks ? view->frames[id].function
                                        : real_context(view->profile, view->frames[id].location);
    }
    if (!view->has_stacks)
        return contexts;
    g_autofree bool *outermost =
        view_outermost_frames(view, contexts, view->profile->function_count);
    for (uint32_t id = 0; id < view->frame_count; id++)
        contexts[id] = 2 * contexts[id] + !outermost[id];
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
            uint32_t frame = view->item_frames[costs->items[row]];
            if (entries->threads[costs->threads[row]] && view_weight(view, frame) > 0)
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
        if (parent != NO_ID) {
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

static struct grouping group_rows(const struct entries *entries, const struct costs *costs,
                                  uint32_t context_count)
{
    const struct view *view = entries->view;
    bool are_calls = costs == &view->profile->call_costs;
    g_autofree uint32_t *contexts = id_array_create(costs->count);
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t item = costs->items[row];
        uint32_t frame = are_calls ? view->calls[item].site : view->item_frames[item];
        if (entries->threads[costs->threads[row]] && view_weight(view, frame) > 0)
            contexts[row] = entries->frame_contexts[frame];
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
            view_weight(entries->view, entries->view->item_frames[jump->source]) > 0 &&
            profile->locations[jump->source].module == profile->locations[jump->target].module)
            contexts[id] = real_context(profile, jump->source);
    }
    return grouping_create(contexts, count, context_count);
}

static int compare_contexts(const void *left_pointer, const void *right_pointer, void *functions)
{
    uint32_t left_id = *(const uint32_t *)left_pointer, right_id = *(const uint32_t *)right_pointer;
    const struct function *left = (struct function *)functions + context_function(left_id);
    const struct function *right = (struct function *)functions + context_function(right_id);
    int order =
        compare_values(id_pair(left->module, left->file), id_pair(right->module, right->file));
    return order ? order : compare_values(left_id, right_id);
}

static bool has_members(const struct grouping *grouping, uint32_t group)
{
    return grouping->starts[group + 1] > grouping->starts[group];
}

void entries_init(struct entries *entries, const struct view *view,
                  const struct callgrind_options *options, const bool *threads)
{
    const struct profile *profile = view->profile;
    uint32_t count = 2 * profile->function_count;
    *entries = (struct entries){.view = view,
                                .options = options,
                                .threads = threads,
                                .frame_contexts = contexts_of_frames(view),
                                .current = g_array_new(false, false, sizeof(struct entry))};
    entries->costs = group_rows(entries, view_self_costs(view), count);
    entries->calls = options->without_calls ? grouping_create(NULL, 0, count)
                     : view->has_stacks     ? group_stack_calls(entries, count)
                                            : group_rows(entries, &profile->call_costs, count);
    entries->jumps = group_jumps(entries, count);
    for (uint32_t context = 0; context < count; context++) {
        if (has_members(&entries->costs, context) || has_members(&entries->calls, context) ||
            has_members(&entries->jumps, context))
            array_append(entries->contexts, entries->context_count, context);
    }
    if (entries->contexts) {
        qsort_r(entries->contexts, entries->context_count, sizeof *entries->contexts,
                compare_contexts, profile->functions);
    }
}

void entries_deinit(struct entries *entries)
{
    g_free(entries->frame_contexts);
    g_free(entries->contexts);
    costs_deinit(&entries->stack_calls);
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
    const struct function *callee = &view->profile->functions[view->frames[frame].function];
    return (struct entry){.kind = ENTRY_CALL,
                          .at = spot_of_frame(entries, view->frames[frame].parent),
                          .target = {.context = entries->frame_contexts[frame],
                                     .file = callee->file,
                                     .line = callee->line},
                          .costs = &entries->stack_calls,
                          .row = frame,
                          .weight = 1};
}

static struct entry counted_call(const struct entries *entries, uint32_t row)
{
    const struct view *view = entries->view;
    const struct costs *costs = &view->profile->call_costs;
    uint32_t site = view->calls[costs->items[row]].site;
    const struct edge *edge = &view->profile->edges[costs->items[row]];
    struct spot target = spot_of_location(entries, edge->target);
    /* Its line is taken to be in the file of its function. */
    const struct function *callee = &view->profile->functions[context_function(target.context)];
    if (target.file != callee->file)
        target = (struct spot){target.address, target.context, callee->file, callee->line};
    return (struct entry){.kind = ENTRY_CALL,
                          .at = spot_of_location(entries, edge->site),
                          .target = target,
                          .count = scaled_count(costs->tallies[row], view_weight(view, site)),
                          .costs = costs,
                          .row = row,
                          .weight = view_weight(view, site)};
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
    const struct costs *costs = view_self_costs(view);
    g_array_set_size(entries->current, 0);
    for_each_member (row, entries->costs, context) {
        uint32_t frame = view->item_frames[costs->items[*row]];
        struct entry entry = {.kind = ENTRY_COST,
                              .at = view->has_stacks
                                        ? spot_of_frame(entries, frame)
                                        : spot_of_location(entries, costs->items[*row]),
                              .costs = costs,
                              .row = *row,
                              .weight = view_weight(view, frame)};
        g_array_append_val(entries->current, entry);
    }
    for_each_member (call, entries->calls, context) {
        struct entry entry =
            view->has_stacks ? stack_call(entries, *call) : counted_call(entries, *call);
        g_array_append_val(entries->current, entry);
    }
    for_each_member (id, entries->jumps, context) {
        const struct jump *jump = &view->profile->jumps[*id];
        uint32_t source = view->item_frames[jump->source];
        struct entry entry = {.kind = jump->is_conditional ? ENTRY_BRANCH : ENTRY_JUMP,
                              .at = spot_of_location(entries, jump->source),
                              .target = spot_of_location(entries, jump->target),
                              .count = scaled_count(jump->taken, view_weight(view, source)),
                              .executed = scaled_count(jump->executed, view_weight(view, source))};
        g_array_append_val(entries->current, entry);
    }
    g_array_sort(entries->current, entry_compare);
    return entries->current;
}
