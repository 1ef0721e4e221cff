#include "analysis/parallel/callers.h"

#include "analysis/view/start_up.h"
#include "profile/line_key.h"
#include "support/array.h"
#include "support/grouping.h"

enum {
    SHOWN_CALLERS = 5
};

struct climb {
    const struct view *view;
    const uint32_t *own_frames;
    const bool *is_start_up; /* Such as Fortran's hidden main, whose line calls nothing. */
    uint32_t *frames;        /* By context of one site: how far it has come, or NO_ID. */
    uint32_t count;
};

static uint64_t frame_line(const struct view *view, uint32_t frame)
{
    return line_key(view->profile, frame == NO_ID ? NO_ID : view->frames[frame].location);
}

/* Takes each context to its next caller in own code. Returns whether they are still together. */
static bool climb_once(const struct climb *climb)
{
    bool are_together = true;
    for (uint32_t index = 0; index < climb->count; index++) {
        uint32_t parent = climb->view->frames[climb->frames[index]].parent;
        uint32_t caller = parent == NO_ID ? NO_ID : climb->own_frames[parent];
        climb->frames[index] = caller == NO_ID || climb->is_start_up[caller] ? NO_ID : caller;
        are_together &= frame_line(climb->view, climb->frames[index]) ==
                        frame_line(climb->view, climb->frames[0]);
    }
    return are_together;
}

static void climb_to_callers(const struct climb *climb)
{
    bool is_own = climb->own_frames[climb->frames[0]] == climb->frames[0];
    if (!climb_once(climb) || !is_own)
        return;
    uint32_t first = climb->frames[0];
    while (climb->frames[0] != NO_ID) {
        if (!climb_once(climb))
            return;
    }
    for (uint32_t index = 0; index < climb->count; index++)
        climb->frames[index] = first;
}

static int compare_callers(const void *left_pointer, const void *right_pointer)
{
    const struct caller *left = left_pointer, *right = right_pointer;
    return compare_values(right->cost, left->cost)
               ?: compare_values(left->location, right->location);
}

static void add_amounts(struct caller *sum, const struct caller *more)
{
    sum->calls += more->calls;
    sum->cost += more->cost;
    sum->loss += more->loss;
}

static struct callers sum_callers(const struct climb *climb, const struct site_context *contexts,
                                  const uint32_t *members)
{
    struct callers callers = {0};
    struct id_map ids = {0};
    for (uint32_t index = 0; index < climb->count; index++) {
        uint32_t frame = climb->frames[index];
        uint32_t id = id_map_intern(&ids, frame_line(climb->view, frame), callers.count);
        struct caller fresh = {.location =
                                   frame == NO_ID ? NO_ID : climb->view->frames[frame].location};
        if (id == callers.count)
            array_append(callers.items, callers.count, fresh);
        add_amounts(&callers.items[id], &contexts[members[index]].amounts);
    }
    id_map_deinit(&ids);
    if (callers.count == 1 && callers.items[0].location == NO_ID)
        callers.count = 0;
    array_sort(callers.items, callers.count, compare_callers);
    return callers;
}

struct callers *find_callers(const struct view *view, const uint32_t *own_frames,
                             const struct site_context *contexts, uint32_t context_count,
                             uint32_t site_count)
{
    g_autofree uint32_t *sites = id_array_create(context_count);
    for (uint32_t id = 0; id < context_count; id++)
        sites[id] = contexts[id].site;
    struct grouping by_site = grouping_create(sites, context_count, site_count);
    g_autofree uint32_t *frames = id_array_create(context_count);
    g_autofree bool *is_start_up = find_start_up_frames(view);
    struct callers *callers = g_new0(struct callers, site_count + 1);
    for (uint32_t site = 0; site < site_count; site++) {
        struct climb climb = {view, own_frames, is_start_up, frames, 0};
        for_each_member (context, by_site, site)
            frames[climb.count++] = contexts[*context].frame;
        if (climb.count > 0)
            climb_to_callers(&climb);
        callers[site] = sum_callers(&climb, contexts, by_site.members + by_site.starts[site]);
    }
    grouping_deinit(&by_site);
    return callers;
}

uint32_t climb_to_own_code(const struct view *view, const uint32_t *own_frames, uint32_t *frame)
{
    uint32_t callee = NO_ID;
    for (uint32_t own = own_frames[*frame]; own != NO_ID && *frame != own;
         *frame = view->frames[*frame].parent)
        callee = view->frames[*frame].function;
    return callee;
}

bool shown_caller(struct callers callers, uint32_t row, struct caller *caller)
{
    if (row >= MIN(callers.count, SHOWN_CALLERS + 1))
        return false;
    *caller = callers.items[row];
    for (uint32_t index = row + 1; row == SHOWN_CALLERS && index < callers.count; index++) {
        caller->location = NO_ID;
        add_amounts(caller, &callers.items[index]);
    }
    return true;
}

void add_place_to_json(json_t *object, const struct profile *profile, uint32_t location)
{
    const struct location *place = location == NO_ID ? NULL : &profile->locations[location];
    json_object_set_new(object, "function",
                        json_text(place ? profile->functions[place->function].name : NULL));
    json_object_set_new(object, "file",
                        json_text(place ? profile_file_path(profile, place->file) : NULL));
    json_object_set_new(object, "line",
                        place && place->line ? json_count(place->line) : json_null());
}
