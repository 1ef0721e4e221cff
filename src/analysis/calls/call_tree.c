#include "analysis/calls/call_tree.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/view/start_up.h"
#include "support/array.h"
#include "support/child_map.h"
#include "support/grouping.h"

/* A call tree while it is being built, in any order in which parents come first. */
struct draft {
    const struct view *view;
    const bool *is_estimated; /* By frame; NULL if none is. */
    struct tree_node *nodes;
    uint64_t *leads; /* By node: how much more cost its site has had than the other lines. */
    uint32_t count, lead_count;
    struct child_map index;
    struct charge_sums charges;
    uint64_t least_amount;
};

/* The frames whose cost depends on how a context divides among inlined calls and jumps. */
static bool *find_estimated_frames(const struct view *view)
{
    const struct profile *profile = view->profile;
    g_autofree bool *is_holder = g_new0(bool, profile->function_count + 1);
    bool has_holders = false;
    for (uint32_t id = 0; id < profile->function_count; id++)
        has_holders |= is_holder[id] = profile->functions[id].flags & FUNCTION_ESTIMATED_SELF;
    for (uint32_t id = 0; !view->without_inlining && id < profile->location_count; id++) {
        uint32_t holder = profile_real_function(profile, id);
        if (profile->locations[id].inlined_at != NO_ID &&
            (profile->functions[holder].flags & FUNCTION_ESTIMATED_LINES))
            has_holders = is_holder[holder] = true;
    }
    bool *is_estimated = has_holders ? g_new(bool, view->frame_count + 1) : NULL;
    for (uint32_t id = 0; is_estimated && id < view->frame_count; id++)
        is_estimated[id] = is_holder[profile_real_function(profile, view->frames[id].location)];
    return is_estimated;
}

static uint32_t draft_node(struct draft *draft, uint32_t parent, uint32_t function)
{
    uint32_t id = child_map_intern(&draft->index, parent, function, draft->count);
    if (id == draft->count) {
        uint32_t depth = parent == NO_ID ? 0 : draft->nodes[parent].depth + 1;
        array_append(draft->nodes, draft->count,
                     (struct tree_node){
                         .parent = parent, .depth = depth, .function = function, .site = NO_ID});
        array_append(draft->leads, draft->lead_count, 0);
    }
    return id;
}

/* Boyer and Moore's vote: a line that has most of the cost stays ahead. */
static void vote_for_site(struct draft *draft, uint32_t id, uint32_t frame, uint64_t amount)
{
    struct tree_node *node = &draft->nodes[id];
    const struct location *site = view_location(draft->view, frame);
    const struct location *leader =
        node->site == NO_ID ? NULL : &draft->view->profile->locations[node->site];
    uint64_t *lead = &draft->leads[id];
    bool is_leader = leader && leader->file == site->file && leader->line == site->line;
    node->has_other_sites |= leader && !is_leader;
    if (is_leader) {
        *lead += amount;
    } else if (leader && amount <= *lead) {
        *lead -= amount;
    } else {
        *lead = amount - *lead;
        node->site = draft->view->frames[frame].location;
    }
}

static uint32_t find_on_path(const struct draft *draft, uint32_t node, uint32_t function)
{
    while (node != NO_ID && draft->nodes[node].function != function)
        node = draft->nodes[node].parent;
    return node;
}

static void sum_draft(struct draft *draft)
{
    for (uint32_t id = draft->count; id-- > 0;) {
        struct tree_node *node = &draft->nodes[id];
        cost_add(&node->inclusive, node->self);
        if (node->parent != NO_ID)
            cost_add(&draft->nodes[node->parent].inclusive, node->inclusive);
        /* The engine folds a recursive call's cost into an ancestor, so its count goes there too.
         */
        uint32_t ancestor = node->inclusive.amount == 0 && node->calls > 0
                                ? find_on_path(draft, node->parent, node->function)
                                : NO_ID;
        if (ancestor != NO_ID)
            draft->nodes[ancestor].calls += node->calls;
    }
}

static void draft_downwards(struct draft *draft, const struct tree_options *options)
{
    const struct view *view = draft->view;
    g_autofree uint32_t *nodes = id_array_create(view->frame_count);
    g_autofree uint32_t *reaches = g_new0(uint32_t, view->profile->function_count + 1);
    g_autofree bool *is_start_up =
        options->start == START_AT_PROGRAM ? find_start_up_frames(view) : NULL;
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        bool is_skipped = is_start_up
                              ? is_start_up[id] && frame->self.amount == 0
                              : options->start == START_AT_FOCUS && !view_in_focus(view, id);
        if (is_skipped)
            continue;
        bool is_root = frame->parent == NO_ID || (is_start_up && is_start_up[frame->parent]);
        uint32_t parent = is_root ? NO_ID : nodes[frame->parent];
        bool has_calls = view->frame_calls && view->frame_calls[id] > 0;
        bool leads_to_calls = view->frame_calls && frame->end > id + 1 && view_in_focus(view, id);
        if ((frame->inclusive.amount == 0 && !has_calls && !leads_to_calls) ||
            (options->roots && parent == NO_ID && !options->roots[frame->function]))
            continue;
        /* Up to where the function's outermost frame reaches; only within that can it recur. */
        uint32_t *covered_until = &reaches[frame->function];
        if (options->folds_recursion && id < *covered_until)
            nodes[id] = find_on_path(draft, parent, frame->function);
        *covered_until = MAX(*covered_until, frame->end);
        if (nodes[id] == NO_ID) {
            nodes[id] = draft_node(draft, parent, frame->function);
            if (parent != NO_ID)
                vote_for_site(draft, nodes[id], frame->parent, frame->inclusive.amount);
        }
        struct tree_node *node = &draft->nodes[nodes[id]];
        cost_add(&node->self, frame->self);
        charge_row(&draft->charges, nodes[id], &node->charge, view, id, frame->self.amount);
        node->calls += has_calls ? view->frame_calls[id] : 0;
        if (draft->is_estimated && draft->is_estimated[id]) {
            node->is_self_estimated = true;
            node->is_inclusive_estimated |= view_frame_is_inlined(view, id);
        }
    }
    sum_draft(draft);
}

/* A cost on its way up a stack. */
struct climber {
    uint32_t frame;
    uint32_t node;
    struct cost cost;
    bool is_estimated;
};

/* With `roots`, a stack starts at its innermost root; otherwise where it was sampled. */
static struct climber *start_climbers(const struct draft *draft, const bool *roots)
{
    const struct view *view = draft->view;
    struct climber *climbers = g_new0(struct climber, view->frame_count + 1);
    for (uint32_t id = view->frame_count; id-- > 0;) {
        const struct frame *frame = &view->frames[id];
        struct climber *climber = &climbers[id];
        bool is_estimated = draft->is_estimated && draft->is_estimated[id] &&
                            (!roots || view_frame_is_inlined(view, id));
        *climber = (struct climber){id, NO_ID, climber->cost, is_estimated};
        cost_add(&climber->cost, frame->self);
        if (roots && !roots[frame->function]) {
            if (frame->parent != NO_ID)
                cost_add(&climbers[frame->parent].cost, climber->cost);
            climber->cost = (struct cost){0};
        }
    }
    return climbers;
}

/* All climb one level at a time, so that those whose node is too small can stop. */
static void draft_upwards(struct draft *draft, const struct tree_options *options)
{
    const struct view *view = draft->view;
    g_autofree struct climber *climbers = start_climbers(draft, options->roots);
    for (uint32_t count = view->frame_count; count > 0;) {
        for (struct climber *climber = climbers; climber < climbers + count; climber++) {
            uint32_t function = view->frames[climber->frame].function;
            bool is_folded =
                options->folds_recursion && find_on_path(draft, climber->node, function) != NO_ID;
            if (climber->cost.amount == 0 || is_folded)
                continue;
            climber->node = draft_node(draft, climber->node, function);
            struct tree_node *node = &draft->nodes[climber->node];
            cost_add(&node->inclusive, climber->cost);
            if (node->parent == NO_ID)
                continue;
            node->is_self_estimated = node->is_inclusive_estimated |= climber->is_estimated;
            vote_for_site(draft, climber->node, climber->frame, climber->cost.amount);
        }
        uint32_t kept = 0;
        for (struct climber *climber = climbers; climber < climbers + count; climber++) {
            if (climber->node == NO_ID)
                continue;
            climber->frame = view->frames[climber->frame].parent;
            if (climber->frame == NO_ID)
                cost_add(&draft->nodes[climber->node].self, climber->cost);
            else if (draft->nodes[climber->node].inclusive.amount >= draft->least_amount)
                climbers[kept++] = *climber;
        }
        count = kept;
    }
}

static int compare_cheapest_first(const void *left, const void *right, void *context)
{
    const struct tree_node *nodes = context;
    uint32_t left_id = *(const uint32_t *)left, right_id = *(const uint32_t *)right;
    int order = compare_values(nodes[left_id].inclusive.amount, nodes[right_id].inclusive.amount);
    return order ? order : compare_values(right_id, left_id);
}

static void arrange(struct call_tree *tree, struct draft *draft)
{
    uint32_t top = draft->count; /* Stands for the parent of the roots. */
    g_autofree uint32_t *parents = id_array_create(draft->count);
    for (uint32_t id = 0; id < draft->count; id++) {
        if (draft->nodes[id].inclusive.amount >= draft->least_amount)
            parents[id] = MIN(draft->nodes[id].parent, top);
    }
    struct grouping children = grouping_create(parents, draft->count, top + 1);
    g_autofree uint32_t *places = id_array_create(draft->count);
    g_autofree uint32_t *pending = id_array_create(draft->count);
    uint32_t pending_count = 0;
    tree->nodes = g_new(struct tree_node, draft->count + 1);
    for (uint32_t id = top;;) {
        uint32_t first_child = pending_count;
        for_each_member (child, children, id)
            pending[pending_count++] = *child;
        if (pending_count - first_child > 1)
            qsort_r(pending + first_child, pending_count - first_child, sizeof *pending,
                    compare_cheapest_first, draft->nodes);
        if (pending_count == 0)
            break;
        id = pending[--pending_count];
        places[id] = tree->node_count++;
        tree->nodes[places[id]] = draft->nodes[id];
        tree->nodes[places[id]].parent = places[parents[id]];
    }
    grouping_deinit(&children);

    for (uint32_t id = tree->node_count; id-- > 0;) {
        struct tree_node *node = &tree->nodes[id];
        node->end = MAX(node->end, id + 1);
        if (node->parent != NO_ID)
            tree->nodes[node->parent].end = MAX(tree->nodes[node->parent].end, node->end);
    }
}

struct call_tree *call_tree_create(const struct view *view, const struct tree_options *options)
{
    struct call_tree *tree = g_new0(struct call_tree, 1);
    double least = fmax(1, ceil(options->least_share * (double)view->total.amount));
    g_autofree bool *is_estimated = find_estimated_frames(view);
    struct draft draft = {.view = view,
                          .is_estimated = is_estimated,
                          .least_amount = least < 0x1p64 ? (uint64_t)least : UINT64_MAX};
    (options->is_inverted ? draft_upwards : draft_downwards)(&draft, options);
    child_map_deinit(&draft.index);
    charge_sums_deinit(&draft.charges);
    arrange(tree, &draft);
    g_free(draft.nodes);
    g_free(draft.leads);
    return tree;
}

void call_tree_destroy(struct call_tree *tree)
{
    g_free(tree->nodes);
    g_free(tree);
}

struct cost *call_tree_descendants(const struct call_tree *tree, uint32_t function_count)
{
    struct cost *costs = g_new0(struct cost, function_count + 1);
    g_autofree uint32_t *covered_until = g_new0(uint32_t, function_count + 1);
    for (uint32_t id = 0; id < tree->node_count; id++) {
        const struct tree_node *node = &tree->nodes[id];
        if (node->parent != NO_ID && id >= covered_until[node->function]) {
            covered_until[node->function] = node->end;
            cost_add(&costs[node->function], node->inclusive);
        }
    }
    return costs;
}
