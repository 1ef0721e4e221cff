#include "analysis/calls/call_graph.h"

#include <stdlib.h>

#include "analysis/breakdown/breakdown.h"
#include "support/array.h"
#include "support/components.h"

enum {
    PREFETCH_LEAD = 8
};

struct site_builder {
    struct call_graph *graph;
    const uint32_t *lines; /* By frame. */
    struct id_map sites;
};

static uint32_t intern_site(struct site_builder *builder, uint32_t frame, uint32_t callee,
                            bool is_inlined)
{
    struct call_graph *graph = builder->graph;
    uint32_t id =
        id_map_intern(&builder->sites, id_pair(builder->lines[frame], callee), graph->site_count);
    if (id == graph->site_count) {
        const struct frame *caller = &graph->view->frames[frame];
        struct call_site site = {.caller = caller->function,
                                 .callee = callee,
                                 .location = caller->location,
                                 .is_inlined = true};
        array_append(graph->sites, graph->site_count, site);
    }
    graph->sites[id].is_inlined &= is_inlined;
    return id;
}

/* Returns the site that leads to each frame. */
static uint32_t *add_nested_frames(struct site_builder *builder)
{
    struct call_graph *graph = builder->graph;
    const struct view *view = graph->view;
    uint32_t *sites = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (frame->parent != NO_ID)
            sites[id] = intern_site(builder, frame->parent, frame->function,
                                    view_location(view, id)->inlined_at != NO_ID);
    }
    g_autofree bool *outermost = view_outermost_frames(view, sites, graph->site_count);
    struct charge_sums charges = {0};
    for (uint32_t id = 0; id < view->frame_count; id++) {
        if (sites[id] != NO_ID)
            charge_row(&charges, sites[id], &graph->sites[sites[id]].charge, view, id,
                       view->frames[id].self.amount);
        if (outermost[id])
            cost_add(&graph->sites[sites[id]].inclusive, view->frames[id].inclusive);
        if (view->frame_calls && sites[id] != NO_ID)
            graph->sites[sites[id]].calls += view->frame_calls[id];
    }
    charge_sums_deinit(&charges);
    return sites;
}

static void add_calls(struct site_builder *builder, const uint32_t *frame_sites)
{
    struct call_graph *graph = builder->graph;
    const struct view *view = graph->view;
    for (const struct call *call = view->calls; call < view->calls + view->call_count; call++) {
        const struct call *upcoming =
            call + MIN(PREFETCH_LEAD, view->calls + view->call_count - 1 - call);
        id_map_prefetch(&builder->sites, id_pair(builder->lines[upcoming->site], upcoming->callee));
        uint32_t id = intern_site(builder, call->site, call->callee, false);
        graph->sites[id].calls += call->count;
        bool is_recursive = view_call_is_recursive(view, call);
        for (uint32_t frame = call->site; id != NO_ID; frame = view->frames[frame].parent) {
            cost_add(&graph->sites[id].inclusive, call->inclusive);
            graph->sites[id].inclusive_is_bound |= is_recursive;
            /* The inlined calls around the site already hold all but recursive calls. */
            id = is_recursive ? frame_sites[frame] : NO_ID;
        }
    }
    for (uint32_t id = 0; id < graph->site_count; id++) {
        struct call_site *site = &graph->sites[id];
        site->inclusive_is_bound |= graph->functions[site->caller].inclusive_is_bound &&
                                    graph->functions[site->callee].inclusive_is_bound;
        if (view->knows_inclusive)
            site->inclusive =
                cost_least(site->inclusive, cost_least(graph->functions[site->caller].inclusive,
                                                       graph->functions[site->callee].inclusive));
    }
}

static int compare_sites(const void *left_pointer, const void *right_pointer)
{
    const struct call_site *left = left_pointer, *right = right_pointer;
    if (left->inclusive.amount != right->inclusive.amount)
        return compare_values(right->inclusive.amount, left->inclusive.amount);
    if (left->calls != right->calls)
        return compare_values(right->calls, left->calls);
    return compare_values(id_pair(left->location, left->callee),
                          id_pair(right->location, right->callee));
}

static void find_sites(struct call_graph *graph)
{
    g_autofree uint32_t *lines = key_values(graph->view, KEY_LINE);
    struct site_builder builder = {.graph = graph, .lines = lines};
    id_map_reserve(&builder.sites, graph->view->call_count);
    g_autofree uint32_t *frame_sites = add_nested_frames(&builder);
    if (graph->view->calls)
        add_calls(&builder, frame_sites);
    id_map_deinit(&builder.sites);

    uint32_t kept = 0;
    for (uint32_t id = 0; id < graph->site_count; id++) {
        const struct call_site *site = &graph->sites[id];
        if (site->inclusive.amount > 0 || site->inclusive.basis > 0 || site->calls > 0) {
            graph->functions[site->caller].is_present = graph->functions[site->callee].is_present =
                true;
            graph->sites[kept++] = *site;
        }
    }
    graph->site_count = kept;
    if (kept > 0)
        qsort(graph->sites, kept, sizeof *graph->sites, compare_sites);
}

/* `rows` is sorted by inclusive cost, so the costliest cycle is number 1. */
static uint32_t *cycle_numbers(const struct breakdown *rows, const uint32_t *components,
                               uint32_t component_count)
{
    uint32_t function_count = rows->view->profile->function_count, count = 0;
    uint32_t *cycles = g_new0(uint32_t, function_count + 1);
    g_autofree uint32_t *sizes = g_new0(uint32_t, component_count + 1);
    g_autofree uint32_t *numbers = g_new0(uint32_t, component_count + 1);
    for (uint32_t function = 0; function < function_count; function++)
        sizes[components[function]]++;
    for (uint32_t index = 0; index < rows->row_count; index++) {
        uint32_t function = breakdown_value(rows, &rows->rows[index], KEY_FUNCTION);
        uint32_t component = components[function];
        if (sizes[component] > 1 && numbers[component] == 0)
            numbers[component] = ++count;
        cycles[function] = numbers[component];
    }
    return cycles;
}

uint32_t *counted_cycle_numbers(const struct breakdown *functions)
{
    const struct view *view = functions->view;
    struct breakdown in_cycles = *functions;
    in_cycles.rows = NULL;
    in_cycles.row_count = 0;
    for (uint32_t index = 0; index < functions->row_count; index++) {
        uint32_t function = breakdown_value(functions, &functions->rows[index], KEY_FUNCTION);
        if (view->components[view->function_components[function]].size > 1)
            array_append(in_cycles.rows, in_cycles.row_count, functions->rows[index]);
    }
    breakdown_sort(&in_cycles, ORDER_BY_INCLUSIVE);
    uint32_t *cycles = cycle_numbers(&in_cycles, view->function_components, view->component_count);
    g_free(in_cycles.rows);
    return cycles;
}

/* Unrelated calls through one go-between, such as an interpreter, close a cycle in the graph but on
 * no stack. So a function stays in its component only if some stack comes back to it. */
static uint32_t *components_of_stacks(const struct call_graph *graph, const uint32_t *callers,
                                      const uint32_t *callees, uint32_t *count)
{
    const struct view *view = graph->view;
    uint32_t function_count = view->profile->function_count;
    uint32_t *components =
        find_components(function_count, callers, callees, graph->site_count, count);
    g_autofree uint32_t *functions = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++)
        functions[id] = view->frames[id].function;
    g_autofree bool *is_first = view_outermost_frames(view, functions, function_count);
    g_autofree bool *comes_back = g_new0(bool, function_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t parent = view->frames[id].parent;
        if (!is_first[id] && parent != NO_ID && functions[parent] != functions[id])
            comes_back[functions[id]] = true;
    }
    for (uint32_t function = 0; function < function_count; function++) {
        if (!comes_back[function])
            components[function] = (*count)++;
    }
    return components;
}

static void number_cycles(struct call_graph *graph, const struct breakdown *rows,
                          const uint32_t *components, uint32_t component_count)
{
    g_autofree uint32_t *cycles = cycle_numbers(rows, components, component_count);
    for (uint32_t function = 0; function < graph->view->profile->function_count; function++) {
        graph->functions[function].cycle = cycles[function];
        graph->cycle_count = MAX(graph->cycle_count, cycles[function]);
    }
}

struct call_graph *call_graph_create(const struct view *tree)
{
    const struct view *view = view_as_recorded(tree);
    uint32_t function_count = view->profile->function_count;
    struct call_graph *graph = g_new0(struct call_graph, 1);
    graph->view = view;
    graph->functions = g_new0(struct graph_function, function_count + 1);
    OWNED(breakdown) *rows = breakdown_by(view, KEY_FUNCTION);
    breakdown_sort(rows, ORDER_BY_INCLUSIVE);
    for (uint32_t index = 0; index < rows->row_count; index++) {
        const struct breakdown_row *row = &rows->rows[index];
        graph->functions[breakdown_value(rows, row, KEY_FUNCTION)] = (struct graph_function){
            .self = row->self,
            .inclusive = row->inclusive,
            .charge = row->charge,
            .calls = row->calls,
            .is_present = true,
            .was_called = row->was_called,
            .inclusive_is_bound = row->inclusive_is_bound,
        };
    }
    find_sites(graph);

    g_autofree uint32_t *callers = id_array_create(graph->site_count);
    g_autofree uint32_t *callees = id_array_create(graph->site_count);
    for (uint32_t id = 0; id < graph->site_count; id++) {
        callers[id] = graph->sites[id].caller;
        callees[id] = graph->sites[id].callee;
    }
    graph->sites_by_caller = grouping_create(callers, graph->site_count, function_count);
    graph->sites_by_callee = grouping_create(callees, graph->site_count, function_count);

    uint32_t count = view->component_count;
    g_autofree uint32_t *components =
        view->components ? NULL : components_of_stacks(graph, callers, callees, &count);
    number_cycles(graph, rows, components ?: view->function_components, count);
    for (uint32_t root = 0; !tree->calls && root < tree->frame_count; root = tree->frames[root].end)
        cost_add(&graph->functions[tree->frames[root].function].as_root,
                 tree->frames[root].inclusive);
    return graph;
}

void call_graph_destroy(struct call_graph *graph)
{
    grouping_deinit(&graph->sites_by_caller);
    grouping_deinit(&graph->sites_by_callee);
    g_free(graph->functions);
    g_free(graph->sites);
    g_free(graph);
}
