#include "analysis/view/own_frames.h"

#include "analysis/view/callees.h"
#include "analysis/view/own_code.h"
#include "support/array.h"

/* Beside each node of the draft. */
struct traits {
    uint32_t callee;
    bool in_focus;
};

struct draft {
    const struct profile *profile;
    struct node *nodes;
    struct traits *traits;
    uint32_t count, trait_count;
    struct id_map charges;
    uint8_t *details; /* By function; 0 until asked. */
};

static uint32_t add_node(struct draft *draft, struct node node, struct traits traits)
{
    array_append(draft->traits, draft->trait_count, traits);
    return array_append(draft->nodes, draft->count, node);
}

/* `owner` is a node of the draft. The focus may begin within a library, and so split a charge. */
static uint32_t intern_charge(struct draft *draft, uint32_t owner, struct traits traits)
{
    uint32_t id = id_map_intern(&draft->charges,
                                id_pair(owner, 2 * traits.callee + traits.in_focus), draft->count);
    return id == draft->count ? add_node(draft, draft->nodes[owner], traits) : id;
}

/* Outside own code there is no line for the interpreter's work. `function` may be NO_ID. */
static int detail_at(struct draft *draft, uint32_t function, bool is_outside)
{
    if (function == NO_ID)
        return DETAIL_NONE;
    uint8_t *known = &draft->details[function];
    if (*known == 0)
        *known = (uint8_t)detail_of(draft->profile, &draft->profile->functions[function]);
    return is_outside ? MAX(*known, DETAIL_USUAL) : *known;
}

/* What a frame hands on to those below it: two nodes of the draft. */
struct heritage {
    uint32_t parent; /* For an own frame; it may be a loop. */
    uint32_t owner;  /* Who pays for another frame. */
};

/* Returns the node of each frame. */
static uint32_t *draft_frames(struct draft *draft, const struct frame_layout *whole,
                              const bool *in_focus)
{
    const struct profile *profile = draft->profile;
    uint32_t outside = outside_own_code((struct profile *)profile);
    const bool *own = own_functions(profile);
    uint32_t *nodes = g_new(uint32_t, whole->frame_count + 1);
    g_autofree struct heritage *heritages = g_new(struct heritage, whole->frame_count + 1);
    const struct heritage of_roots = {
        NO_ID, add_node(draft, (struct node){NO_ID, outside}, (struct traits){NO_ID, false})};
    for (uint32_t id = 0; id < whole->frame_count; id++) {
        const struct frame *frame = &whole->frames[id];
        bool is_root = frame->parent == NO_ID;
        bool is_loop = whole->frame_loops && whole->frame_loops[id] != NO_ID;
        struct heritage above = heritages[id] = is_root ? of_roots : heritages[frame->parent];
        struct traits traits = {NO_ID, in_focus && in_focus[id]};
        /* A marker at the root already says more than "outside own code". */
        if (own[frame->function] ||
            (is_root && profile->functions[frame->function].flags & FUNCTION_MARKER)) {
            uint32_t location =
                is_loop ? profile->location_count + whole->frame_loops[id] : frame->location;
            nodes[id] = add_node(draft, (struct node){above.parent, location}, traits);
            heritages[id] = (struct heritage){nodes[id], is_loop ? above.owner : nodes[id]};
            continue;
        }
        struct traits caller = draft->traits[is_root ? above.owner : nodes[frame->parent]];
        bool is_outside = above.owner == of_roots.owner;
        bool names_charge = detail_at(draft, frame->function, is_outside) >
                            detail_at(draft, caller.callee, is_outside);
        uint32_t site = is_root ? outside : whole->frames[frame->parent].location;
        traits.callee =
            names_charge ? written_callee(profile, site, frame->function) : caller.callee;
        bool is_same = !names_charge && caller.in_focus == traits.in_focus;
        nodes[id] = is_same ? nodes[frame->parent] : intern_charge(draft, above.owner, traits);
    }
    return nodes;
}

uint32_t outside_own_code(struct profile *profile)
{
    uint32_t function =
        profile_intern_function(profile, (struct function){.name = "[outside own code]",
                                                           .module = MARKER_MODULE,
                                                           .file = NO_ID,
                                                           .flags = FUNCTION_MARKER});
    return profile_intern_location(profile,
                                   (struct location){0, MARKER_MODULE, function, NO_ID, 0, NO_ID});
}

uint32_t outside_own_function(const struct profile *profile)
{
    return profile->locations[outside_own_code((struct profile *)profile)].function;
}

struct own_frames fold_to_own_frames(const struct profile *profile,
                                     const struct frame_layout *whole, const struct loops *loops,
                                     const bool *in_focus)
{
    struct draft draft = {.profile = profile, .details = g_new0(uint8_t, profile->function_count)};
    struct own_frames own = {.layout.item_frames = draft_frames(&draft, whole, in_focus)};
    g_autofree uint32_t *places =
        arrange_frames(profile, loops, draft.nodes, draft.count, &own.layout);
    for (uint32_t id = 0; id < whole->frame_count; id++)
        own.layout.item_frames[id] = places[own.layout.item_frames[id]];
    own.callees = id_array_create(draft.count);
    own.in_focus = in_focus ? g_new(bool, draft.count + 1) : NULL;
    for (uint32_t id = 0; id < draft.count; id++) {
        own.callees[places[id]] = draft.traits[id].callee;
        if (in_focus)
            own.in_focus[places[id]] = draft.traits[id].in_focus;
    }
    g_free(draft.nodes);
    g_free(draft.traits);
    g_free(draft.details);
    id_map_deinit(&draft.charges);
    return own;
}
