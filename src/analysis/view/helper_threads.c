#include "analysis/view/helper_threads.h"

#include <string.h>

#include "analysis/view/layers.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "support/prefixes.h"

/* Of the first code in a stack that is not the C library's. */
enum origin {
    ORIGIN_UNKNOWN = 0,
    ORIGIN_MPI = 1 << 0,
    ORIGIN_OTHER = 1 << 1,
};

/* By module; NULL without MPI. */
static uint8_t *module_origins(const struct profile *profile)
{
    g_autofree uint8_t *origins = g_new(uint8_t, profile->module_count);
    bool has_mpi = false;
    for (uint32_t id = 0; id < profile->module_count; id++) {
        origins[id] = is_mpi_module(profile, id)                   ? ORIGIN_MPI
                      : module_layer(profile, id) == LAYER_RUNTIME ? ORIGIN_UNKNOWN
                                                                   : ORIGIN_OTHER;
        has_mpi |= origins[id] == ORIGIN_MPI;
    }
    return has_mpi ? g_steal_pointer(&origins) : NULL;
}

static uint8_t *node_origins(const struct profile *profile, const uint8_t *modules)
{
    /* A thread of the program may jump to one of these at its end. */
    static const char *const calls[] = {"MPI_", "PMPI_", "mpi_", "pmpi_", NULL};
    uint8_t *origins = g_new(uint8_t, profile->node_count + 1);
    for (uint32_t id = 0; id < profile->node_count; id++) {
        const struct node *node = &profile->nodes[id];
        origins[id] = node->parent == NO_ID ? ORIGIN_UNKNOWN : origins[node->parent];
        if (origins[id] != ORIGIN_UNKNOWN)
            continue;
        uint32_t named = profile_real_function(profile, node->location);
        if (named == NO_ID) {
            origins[id] = modules[profile->locations[node->location].module];
            continue;
        }
        const struct function *function = &profile->functions[named];
        if (function->flags & FUNCTION_MARKER && !strstr(function->name, "OpenMP"))
            continue;
        origins[id] = function->module == NO_ID || has_any_prefix(function->name, calls)
                          ? ORIGIN_OTHER
                          : modules[function->module];
    }
    return origins;
}

/* One thread has several ids if the run is cut into parts. */
static uint64_t thread_key(const struct thread *thread)
{
    return id_pair(thread->process, thread->number);
}

bool *find_helper_threads(const struct profile *profile)
{
    g_autofree uint8_t *modules = module_origins(profile);
    if (!modules)
        return NULL;
    g_autofree uint8_t *origins = node_origins(profile, modules);
    const struct costs *costs = &profile->stack_costs;
    struct id_map numbers = {0};
    g_autofree uint32_t *firsts = g_new(uint32_t, profile->thread_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        firsts[id] = id_map_intern(&numbers, thread_key(&profile->threads[id]), id);
    id_map_deinit(&numbers);
    g_autofree uint8_t *seen = g_new0(uint8_t, profile->thread_count + 1);
    for (size_t row = 0; row < costs->count; row++)
        seen[firsts[costs->threads[row]]] |= origins[costs->items[row]];

    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    g_autofree bool *is_helper = g_new(bool, profile->thread_count + 1);
    bool has_any = false;
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        const struct thread *thread = &profile->threads[id];
        /* Where blocked threads cannot be looked at, a helper may have no stack at all. */
        bool is_silent = seen[firsts[id]] == ORIGIN_UNKNOWN && spans[thread->process];
        has_any |= is_helper[id] =
            thread_role(profile, id) != ROLE_KEPT
                ? summary_thread(profile, id).is_helper
                : thread->number > 0 && (seen[firsts[id]] & ORIGIN_MPI || is_silent);
    }
    return has_any ? g_steal_pointer(&is_helper) : NULL;
}
