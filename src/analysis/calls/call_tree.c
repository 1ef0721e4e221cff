#include "analysis/calls/call_tree.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/calls/tree_draft.h"
#include "support/array.h"
#include "support/grouping.h"

uint32_t tree_draft_add(struct tree_draft *draft, uint32_t parent, uint32_t function,
                        struct cost cost)
{
    uint32_t id = id_map_intern(&draft->index, id_pair(parent, function), draft->count);
    if (id == draft->count) {
        uint32_t depth = parent == NO_ID ? 0 : draft->nodes[parent].depth + 1;
        array_append(draft->nodes, draft->count,
                     (struct tree_node){.parent = parent, .depth = depth, .function = function});
    }
    cost_add(&draft->nodes[id].inclusive, cost);
    return id;
}

static uint32_t find_on_path(const struct tree_draft *draft, uint32_t node, uint32_t function)
{
    while (node != NO_ID && draft->nodes[node].function != function)
        node = draft->nodes[node].parent;
    return node;
}

static void draft_downwards(struct tree_draft *draft, const struct view *view,
                            const struct tree_options *options)
{
    g_autofree uint32_t *nodes = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        uint32_t parent = frame->parent == NO_ID ? NO_ID : nodes[frame->parent];
        if (frame->inclusive.amount == 0 ||
            (options->roots && parent == NO_ID && !options->roots[frame->function]))
            continue;
        if (options->folds_recursion)
            nodes[id] = find_on_path(draft, parent, frame->function);
        if (nodes[id] == NO_ID)
            nodes[id] = tree_draft_add(draft, parent, frame->function, (struct cost){0});
        cost_add(&draft->nodes[nodes[id]].self, frame->self);
    }
    for (uint32_t id = draft->count; id-- > 0;) {
        struct tree_node *node = &draft->nodes[id];
        cost_add(&node->inclusive, node->self);
        if (node->parent != NO_ID)
            cost_add(&draft->nodes[node->parent].inclusive, node->inclusive);
    }
}

/* A cost on its way up a stack. */
struct climber {
    uint32_t frame;
    uint32_t node;
    struct cost cost;
};

/* With `roots`, a stack starts at its innermost root; otherwise where it was sampled. */
static struct climber *start_climbers(const struct view *view, const bool *roots)
{
    struct climber *climbers = g_new0(struct climber, view->frame_count + 1);
    for (uint32_t id = view->frame_count; id-- > 0;) {
        const struct frame *frame = &view->frames[id];
        struct climber *climber = &climbers[id];
        *climber = (struct climber){id, NO_ID, climber->cost};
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
static void draft_upwards(struct tree_draft *draft, const struct view *view,
                          const struct tree_options *options)
{
    g_autofree struct climber *climbers = start_climbers(view, options->roots);
    for (uint32_t count = view->frame_count; count > 0;) {
        for (struct climber *climber = climbers; climber < climbers + count; climber++) {
            uint32_t function = view->frames[climber->frame].function;
            bool is_folded =
                options->folds_recursion && find_on_path(draft, climber->node, function) != NO_ID;
            if (climber->cost.amount > 0 && !is_folded)
                climber->node = tree_draft_add(draft, climber->node, function, climber->cost);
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

static void arrange(struct call_tree *tree, struct tree_draft *draft)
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
    tree->is_estimate = !view->has_stacks;
    double least = fmax(1, ceil(options->least_share * (double)view->total.amount));
    struct tree_draft draft = {.least_amount = least < 0x1p64 ? (uint64_t)least : UINT64_MAX};
    if (tree->is_estimate)
        tree_draft_estimate(&draft, view, options);
    else if (options->is_inverted)
        draft_upwards(&draft, view, options);
    else
        draft_downwards(&draft, view, options);
    id_map_deinit(&draft.index);
    arrange(tree, &draft);
    g_free(draft.nodes);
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
