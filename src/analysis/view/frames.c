#include "analysis/view/frames.h"

#include "analysis/loops/loops.h"
#include "analysis/view/regions.h"
#include "support/array.h"

/* Frames in order of discovery: a parent comes before its children. */
struct draft {
    struct node *nodes;
    uint32_t count;
    struct id_map index;
    uint32_t *chain;
    uint32_t chain_size;
};

static uint32_t draft_intern(struct draft *draft, uint32_t parent, uint32_t location)
{
    uint32_t id = id_map_intern(&draft->index, id_pair(parent, location), draft->count);
    return id == draft->count
               ? array_append(draft->nodes, draft->count, (struct node){parent, location})
               : id;
}

/* In a draft, loops stand where locations do, numbered after the last of them. */
static uint32_t draft_loop(struct draft *draft, const struct view *view, uint32_t parent,
                           uint32_t loop)
{
    if (loop == NO_ID)
        return parent;
    parent = draft_loop(draft, view, parent, view->loops->loops[loop].parent);
    return draft_intern(draft, parent, view->profile->location_count + loop);
}

/* Adds `location` below `parent`, under the loops and inlined calls that lead to it. */
static uint32_t draft_expand(struct draft *draft, const struct view *view, uint32_t parent,
                             uint32_t location)
{
    const struct profile *profile = view->profile;
    if (view->loops) {
        const struct location *code = &profile->locations[location];
        parent =
            draft_loop(draft, view, parent, loops_at(view->loops, code->module, code->address));
    }
    if (view->without_inlining || profile->locations[location].inlined_at == NO_ID)
        return draft_intern(draft, parent, profile_outermost(profile, location));
    uint32_t depth = 0;
    for (; location != NO_ID; location = profile->locations[location].inlined_at, depth++) {
        if (depth == draft->chain_size)
            array_append(draft->chain, draft->chain_size, location);
        draft->chain[depth] = location;
    }
    while (depth-- > 0)
        parent = draft_intern(draft, parent, draft->chain[depth]);
    return parent;
}

static void draft_stacks(struct draft *draft, struct view *view)
{
    const struct profile *profile = view->profile;
    OWNED(forks) *forks = forks_create(profile);
    for (uint32_t id = 0; id < profile->node_count; id++) {
        const struct node *node = &profile->nodes[id];
        uint32_t parent = node->parent == NO_ID ? NO_ID : view->item_frames[node->parent];
        uint32_t body = missing_body(profile, forks, node);
        if (body != NO_ID)
            parent = draft_intern(draft, parent, body);
        view->item_frames[id] = draft_expand(draft, view, parent, node->location);
    }
}

static void draft_locations(struct draft *draft, struct view *view)
{
    const struct profile *profile = view->profile;
    for (uint32_t id = 0; id < profile->location_count; id++) {
        if (view->loops)
            view->item_frames[id] = draft_expand(draft, view, NO_ID, id);
        if (view->item_frames[id] != NO_ID)
            continue;
        /* Most code is not inlined, and needs no look-up. */
        uint32_t root = profile_outermost(profile, id);
        if (view->item_frames[root] == NO_ID)
            view->item_frames[root] =
                array_append(draft->nodes, draft->count, (struct node){NO_ID, root});
        if (view->without_inlining) {
            view->item_frames[id] = view->item_frames[root];
            continue;
        }
        while (view->item_frames[id] == NO_ID) {
            uint32_t next = id;
            while (view->item_frames[profile->locations[next].inlined_at] == NO_ID)
                next = profile->locations[next].inlined_at;
            struct node node = {view->item_frames[profile->locations[next].inlined_at], next};
            view->item_frames[next] = array_append(draft->nodes, draft->count, node);
        }
    }
}

/* Returns each drafted frame's place in preorder. */
static uint32_t *arrange(const struct draft *draft, struct view *view)
{
    g_autofree uint32_t *sizes = g_new0(uint32_t, draft->count + 1);
    for (uint32_t id = draft->count; id-- > 0;) {
        sizes[id]++;
        if (draft->nodes[id].parent != NO_ID)
            sizes[draft->nodes[id].parent] += sizes[id];
    }
    view->frame_count = draft->count;
    view->frames = g_new0(struct frame, draft->count + 1);
    uint32_t *places = g_new(uint32_t, draft->count + 1);
    g_autofree uint32_t *next_child = g_new(uint32_t, draft->count + 1);
    view->frame_loops = view->loops ? id_array_create(draft->count) : NULL;
    uint32_t next_root = 0;
    for (uint32_t id = 0; id < draft->count; id++) {
        const struct node *node = &draft->nodes[id];
        uint32_t *next = node->parent == NO_ID ? &next_root : &next_child[node->parent];
        places[id] = *next;
        *next += sizes[id];
        next_child[id] = places[id] + 1;
        uint32_t location = node->location;
        if (view->loops && location >= view->profile->location_count) {
            view->frame_loops[places[id]] = location - view->profile->location_count;
            location = view->loops->loops[view->frame_loops[places[id]]].location;
        }
        view->frames[places[id]] = (struct frame){
            .parent = node->parent == NO_ID ? NO_ID : places[node->parent],
            .end = places[id] + sizes[id],
            .location = location,
            .function = view->profile->locations[location].function,
        };
    }
    return places;
}

void view_build_frames(struct view *view)
{
    uint32_t item_count =
        view->has_stacks ? view->profile->node_count : view->profile->location_count;
    view->item_frames = id_array_create(item_count);
    struct draft draft = {0};
    if (view->has_stacks)
        draft_stacks(&draft, view);
    else
        draft_locations(&draft, view);
    id_map_deinit(&draft.index);

    g_autofree uint32_t *places = arrange(&draft, view);
    for (uint32_t item = 0; item < item_count; item++)
        view->item_frames[item] = places[view->item_frames[item]];
    g_free(draft.nodes);
    g_free(draft.chain);
}
