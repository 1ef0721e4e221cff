#include "analysis/breakdown/reentry.h"

#include "support/array.h"
#include "support/grouping.h"

struct search {
    const struct view *view;
    struct grouping calls_by_site;
    struct grouping calls_by_component;
    uint32_t *frame_components;
    uint32_t *hosts;   /* By component: the last group found in it. */
    uint32_t *visited; /* By component: the last group whose search came here. */
    uint32_t *pending;
    uint32_t pending_count;
};

static void visit_callee(struct search *search, uint32_t group, const struct call *call)
{
    uint32_t component = search->view->function_components[call->callee];
    if (call->inclusive.amount > 0 && search->visited[component] != group) {
        search->visited[component] = group;
        search->pending[search->pending_count++] = component;
    }
}

static bool reaches_host(struct search *search, uint32_t group, uint32_t lowest_host)
{
    while (search->pending_count > 0) {
        uint32_t component = search->pending[--search->pending_count];
        if (search->hosts[component] == group)
            return true;
        if (component < lowest_host)
            continue;
        for_each_member (call, search->calls_by_component, component)
            visit_callee(search, group, &search->view->calls[*call]);
    }
    return false;
}

static struct reentry judge_group(struct search *search, const struct grouping *frames,
                                  uint32_t group, const uint32_t *entered)
{
    const struct view *view = search->view;
    uint32_t lowest = NO_ID, highest = 0, covered_until = 0;
    search->pending_count = 0;
    for_each_member (frame, *frames, group) {
        if (*frame < covered_until)
            continue;
        covered_until = view->frames[*frame].end;
        uint32_t component = search->frame_components[*frame];
        search->hosts[component] = group;
        lowest = MIN(lowest, component);
        highest = MAX(highest, component);
        const struct grouping *calls = &search->calls_by_site;
        for (uint32_t index = calls->starts[*frame]; index < calls->starts[covered_until];
             index++) {
            if (entered[calls->members[index]] != group)
                visit_callee(search, group, &view->calls[calls->members[index]]);
        }
    }
    return (struct reentry){reaches_host(search, group, lowest),
                            lowest == highest ? lowest : NO_ID};
}

struct reentry *find_reentries(const struct view *view, const uint32_t *groups,
                               uint32_t group_count, const uint32_t *entered)
{
    g_autofree uint32_t *sites = id_array_create(view->call_count);
    g_autofree uint32_t *callers = id_array_create(view->call_count);
    for (uint32_t id = 0; id < view->call_count; id++) {
        sites[id] = view->calls[id].site;
        callers[id] = view->function_components[view->calls[id].caller];
    }
    g_autofree uint32_t *frame_components = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        frame_components[id] = frame->parent == NO_ID ? view->function_components[frame->function]
                                                      : frame_components[frame->parent];
    }
    size_t stride = view->component_count;
    g_autofree uint32_t *scratch = id_array_create(3 * stride);
    struct search search = {
        .view = view,
        .calls_by_site = grouping_create(sites, view->call_count, view->frame_count),
        .calls_by_component = grouping_create(callers, view->call_count, view->component_count),
        .frame_components = frame_components,
        .hosts = scratch,
        .visited = scratch + stride,
        .pending = scratch + 2 * stride,
    };
    struct grouping frames = grouping_create(groups, view->frame_count, group_count);
    struct reentry *verdicts = g_new(struct reentry, group_count + 1);
    for (uint32_t group = 0; group < group_count; group++)
        verdicts[group] = judge_group(&search, &frames, group, entered);
    grouping_deinit(&frames);
    grouping_deinit(&search.calls_by_site);
    grouping_deinit(&search.calls_by_component);
    return verdicts;
}
