#include "analysis/view/frames.h"

#include "analysis/loops/loops.h"
#include "analysis/view/forks.h"
#include "profile/naming/tail_calls.h"
#include "support/array.h"

/* Frames in order of discovery: a parent comes before its children. */
struct draft {
    const struct profile *profile;
    struct frame_options options;
    uint32_t *item_frames;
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
static uint32_t draft_loop(struct draft *draft, uint32_t parent, uint32_t loop)
{
    if (loop == NO_ID)
        return parent;
    parent = draft_loop(draft, parent, draft->options.loops->loops[loop].parent);
    return draft_intern(draft, parent, draft->profile->location_count + loop);
}

/* Adds `location` below `parent`, under the loops and inlined calls that lead to it. It `is_shared`
 * if other items may lead to the same frame. */
static uint32_t draft_expand(struct draft *draft, uint32_t parent, uint32_t location,
                             bool is_shared)
{
    const struct profile *profile = draft->profile;
    if (draft->options.loops) {
        const struct location *code = &profile->locations[location];
        parent =
            draft_loop(draft, parent, loops_at(draft->options.loops, code->module, code->address));
    }
    /* Most code is not inlined. A frame that is not shared then needs no look-up. */
    if (!is_shared && profile->locations[location].inlined_at == NO_ID)
        return array_append(draft->nodes, draft->count, (struct node){parent, location});
    if (draft->options.without_inlining)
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

static void draft_stacks(struct draft *draft)
{
    const struct profile *profile = draft->profile;
    OWNED(forks) *forks = forks_create(profile);
    const struct tail_calls *tail_calls = profile_tail_calls(profile);
    for (uint32_t id = 0; id < profile->node_count; id++) {
        const struct node *node = &profile->nodes[id];
        uint32_t parent = node->parent == NO_ID ? NO_ID : draft->item_frames[node->parent];
        uint32_t body = missing_body(profile, forks, node);
        if (body != NO_ID)
            parent = draft_intern(draft, parent, body);
        const struct tail_call *tail =
            tail_calls && node->parent != NO_ID
                ? tail_call_between(profile, tail_calls, profile->nodes[node->parent].location,
                                    node->location)
                : NULL;
        for (uint32_t step = 0; tail && step < tail->count; step++)
            parent = draft_expand(draft, parent, tail->locations[step], true);
        draft->item_frames[id] = draft_expand(draft, parent, node->location, false);
    }
}

static void draft_locations(struct draft *draft)
{
    for (uint32_t id = 0; id < draft->profile->location_count; id++)
        draft->item_frames[id] = draft_expand(draft, NO_ID, id, false);
}

uint32_t *arrange_frames(const struct profile *profile, const struct loops *loops,
                         const struct node *nodes, uint32_t count, struct frame_layout *layout)
{
    g_autofree uint32_t *sizes = g_new0(uint32_t, count + 1);
    for (uint32_t id = count; id-- > 0;) {
        sizes[id]++;
        if (nodes[id].parent != NO_ID)
            sizes[nodes[id].parent] += sizes[id];
    }
    layout->frame_count = count;
    layout->frames = g_new0(struct frame, count + 1);
    uint32_t *places = g_new(uint32_t, count + 1);
    g_autofree uint32_t *next_child = g_new(uint32_t, count + 1);
    layout->frame_loops = loops ? id_array_create(count) : NULL;
    uint32_t next_root = 0;
    for (uint32_t id = 0; id < count; id++) {
        const struct node *node = &nodes[id];
        uint32_t *next = node->parent == NO_ID ? &next_root : &next_child[node->parent];
        places[id] = *next;
        *next += sizes[id];
        next_child[id] = places[id] + 1;
        uint32_t location = node->location;
        if (loops && location >= profile->location_count) {
            layout->frame_loops[places[id]] = location - profile->location_count;
            location = loops->loops[layout->frame_loops[places[id]]].location;
        }
        layout->frames[places[id]] = (struct frame){
            .parent = node->parent == NO_ID ? NO_ID : places[node->parent],
            .end = places[id] + sizes[id],
            .location = location,
            .function = profile->locations[location].function,
        };
    }
    return places;
}

struct frame_layout lay_out_frames(const struct profile *profile, struct frame_options options)
{
    uint32_t item_count = options.is_flat ? profile->location_count : profile->node_count;
    struct frame_layout layout = {.item_frames = id_array_create(item_count)};
    struct draft draft = {
        .profile = profile, .options = options, .item_frames = layout.item_frames};
    (options.is_flat ? draft_locations : draft_stacks)(&draft);
    id_map_deinit(&draft.index);

    g_autofree uint32_t *places =
        arrange_frames(profile, options.loops, draft.nodes, draft.count, &layout);
    for (uint32_t item = 0; item < item_count; item++)
        layout.item_frames[item] = places[layout.item_frames[item]];
    g_free(draft.nodes);
    g_free(draft.chain);
    return layout;
}
