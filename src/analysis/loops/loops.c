#include "analysis/loops/loops.h"

#include <stdlib.h>

#include "analysis/loops/loop_names.h"
#include "analysis/loops/trips.h"
#include "analysis/measure/executions.h"
#include "profile/python_frames.h"
#include "support/array.h"
#include "symbols/arithmetic.h"
#include "symbols/routines.h"

struct search {
    struct loops *loops;
    struct loop_namer namer;
    struct observed_code code;
    struct flow_graph graph;
    struct nest nest;
    struct probes probes;
    struct id_map returning;
};

static void count_instructions(const struct flow_graph *graph, uint32_t block, struct loop *loop)
{
    for (uint32_t id = graph->blocks[block].first; id < graph->blocks[block].end; id++) {
        struct arithmetic arithmetic = instruction_arithmetic(&graph->instructions[id]);
        loop->scalar_count += arithmetic.operations > 0 && arithmetic.vector_bits == 0;
        loop->vector_count += arithmetic.vector_bits > 0;
        loop->vector_bits = MAX(loop->vector_bits, arithmetic.vector_bits);
    }
}

static void add_span(struct loops *loops, struct loop_span span)
{
    struct loop_span *last = loops->span_count ? &loops->spans[loops->span_count - 1] : NULL;
    if (last && last->loop == span.loop && last->end == span.start)
        last->end = span.end;
    else
        array_append(loops->spans, loops->span_count, span);
}

static void add_loops(struct search *search)
{
    struct loops *loops = search->loops;
    const struct flow_graph *graph = &search->graph;
    const struct nest *nest = &search->nest;
    uint32_t first = loops->count, module = search->code.extent.module;
    for (uint32_t id = 0; id < nest->count; id++) {
        uint32_t parent = nest->loops[id].parent == NO_ID ? NO_ID : first + nest->loops[id].parent;
        array_append(loops->loops, loops->count,
                     (struct loop){.parent = parent,
                                   .depth = parent == NO_ID ? 1 : loops->loops[parent].depth + 1,
                                   .is_innermost = nest->loops[id].is_innermost,
                                   .module = module,
                                   .header = block_address(graph, nest->loops[id].header),
                                   .location = profile_outermost(search->code.profile,
                                                                 search->code.locations[0])});
    }
    name_loops(&search->namer, graph, nest, &loops->loops[first]);
    for (uint32_t block = 0; block < graph->block_count; block++) {
        uint32_t id = nest->block_loops[block];
        if (id == NO_ID)
            continue;
        const struct instruction *last = block_last(graph, block);
        add_span(loops, (struct loop_span){module, first + id, block_address(graph, block),
                                           last->address + last->size});
        count_instructions(graph, block, &loops->loops[first + id]);
    }
    if (loops->knows_trips)
        probes_place(&search->probes, graph, nest, module, first);
}

static bool search_extent(struct search *search)
{
    if (!flow_graph_init(&search->graph, &search->code))
        return false;
    nest_init(&search->nest, &search->graph);
    if (search->nest.count > 0)
        add_loops(search);
    nest_deinit(&search->nest);
    flow_graph_deinit(&search->graph);
    return true;
}

static int compare_addresses(const void *left_id, const void *right_id, void *locations)
{
    const struct location *left = (struct location *)locations + *(const uint32_t *)left_id;
    const struct location *right = (struct location *)locations + *(const uint32_t *)right_id;
    int order = compare_values(left->module, right->module);
    return order ? order : compare_values(left->address, right->address);
}

/* A wanted function is searched with all of its locations, since they tell what ran. */
static uint32_t *locations_by_address(const struct profile *profile, const bool *wanted,
                                      uint32_t *count)
{
    g_autofree bool *is_searched = g_new0(bool, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->location_count; id++)
        is_searched[profile_real_function(profile, id)] |= !wanted || wanted[id];
    uint32_t *sorted = id_array_create(profile->location_count);
    *count = 0;
    for (uint32_t id = 0; id < profile->location_count; id++) {
        if (profile->locations[id].module != MARKER_MODULE && profile->locations[id].address &&
            is_searched[profile_real_function(profile, id)])
            sorted[(*count)++] = id;
    }
    qsort_r(sorted, *count, sizeof *sorted, compare_addresses, profile->locations);
    return sorted;
}

static struct grouping jumps_by_source(const struct profile *profile)
{
    g_autofree uint32_t *sources = id_array_create(profile->jump_count);
    for (uint32_t id = 0; id < profile->jump_count; id++)
        sources[id] = profile->jumps[id].source;
    return grouping_create(sources, profile->jump_count, profile->location_count);
}

/* Adds the ids of those of the `sorted` locations that lie in `piece`. */
static void add_locations_in(GArray *ids, const struct profile *profile, const uint32_t *sorted,
                             uint32_t count, const struct code_extent *piece)
{
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct location *location = &profile->locations[sorted[middle]];
        if (location->module < piece->module ||
            (location->module == piece->module && location->address < piece->start))
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && profile->locations[sorted[low]].module == piece->module &&
           profile->locations[sorted[low]].address < piece->end;
         low++)
        g_array_append_val(ids, sorted[low]);
}

static void search_profile(struct search *search, const struct profile *profile)
{
    uint32_t count;
    g_autofree uint32_t *sorted =
        locations_by_address(profile, search->namer.options.wanted, &count);
    g_autofree bool *is_done = g_new0(bool, profile->location_count + 1);
    struct grouping jumps = jumps_by_source(profile);
    g_autoptr(GArray) jumps_here = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) here = g_array_new(false, false, sizeof(uint32_t));
    struct observed_code *code = &search->code;
    code->jumps = search->loops->knows_trips ? jumps_here : NULL;
    code->returning = &search->returning;
    for (uint32_t next = 0; next < count; next++) {
        const struct location *first = &profile->locations[sorted[next]];
        if (is_done[sorted[next]] || !find_extents(code, first->module, first->address))
            continue;
        g_array_set_size(here, 0);
        g_array_set_size(jumps_here, 0);
        add_locations_in(here, profile, sorted, count, &code->extent);
        add_locations_in(here, profile, sorted, count, &code->cold);
        code->locations = (uint32_t *)here->data;
        code->location_count = here->len;
        for (uint32_t index = 0; index < here->len; index++) {
            is_done[code->locations[index]] = true;
            for_each_member (jump, jumps, code->locations[index])
                g_array_append_vals(jumps_here, jump, 1);
        }
        bool is_searched = here->len > 0 && search_extent(search);
        for (uint32_t index = 0; is_searched && index < here->len; index++)
            search->loops->lacks_code[code->locations[index]] = false;
    }
    grouping_deinit(&jumps);
}

/* Markers, lines of Python and the frame of a whole MPI call have no machine code to miss. */
static bool stands_for_code(const struct profile *profile, const struct location *location)
{
    if (location->module == NO_ID)
        return true;
    return location->module != MARKER_MODULE && !is_python_module(profile, location->module) &&
           (location->address != 0 || !is_mpi_library(profile->modules[location->module].name));
}

struct loops *loops_find(const struct profile *profile, struct loop_options options)
{
    struct loops *loops = g_new0(struct loops, 1);
    bool is_counted = instruction_executions(profile) != NULL;
    loops->knows_trips = is_counted && profile->jump_count > 0;
    loops->lacks_code = g_new(bool, profile->location_count + 1);
    for (uint32_t id = 0; id < profile->location_count; id++)
        loops->lacks_code[id] = stands_for_code(profile, &profile->locations[id]);
    struct search search = {.loops = loops,
                            .namer = {.profile = profile, .options = options},
                            .code = {.profile = profile, .is_counted = is_counted},
                            .probes = {.profile = profile}};
    search_profile(&search, profile);
    loops_sort_spans(loops);
    loops->knows_trips &= !options.wanted;
    if (loops->knows_trips)
        probes_count_trips(&search.probes, loops);
    probes_deinit(&search.probes);
    loop_namer_deinit(&search.namer);
    id_map_deinit(&search.returning);

    g_autofree uint32_t *owners = id_array_create(loops->trip_count);
    for (uint32_t row = 0; row < loops->trip_count; row++)
        owners[row] = loops->trips[row].loop;
    loops->trips_by_loop = grouping_create(owners, loops->trip_count, loops->count);
    return loops;
}
