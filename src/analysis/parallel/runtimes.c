#include "analysis/parallel/runtimes.h"

#include "symbols/routines.h"
#include <string.h>

enum runtime {
    RUNTIME_NONE,
    RUNTIME_MPI,
    RUNTIME_OPENMP,
};

static enum runtime *runtimes_by_module(const struct profile *profile)
{
    enum runtime *runtimes = g_new0(enum runtime, profile->module_count);
    for (uint32_t module = 0; module < profile->module_count; module++) {
        const char *name = profile->modules[module].name;
        runtimes[module] = is_mpi_library(name)      ? RUNTIME_MPI
                           : is_openmp_library(name) ? RUNTIME_OPENMP
                                                     : RUNTIME_NONE;
    }
    return runtimes;
}

static enum runtime runtime_of(const struct profile *profile, const enum runtime *runtimes,
                               uint32_t function)
{
    uint32_t module = profile->functions[function].module;
    return module == NO_ID ? RUNTIME_NONE : runtimes[module];
}

/* PMPI_Send, mpi_send_, mpi_send_f08ts_ and Open MPI's ompi_send_f are all MPI_Send. */
static const char *c_name(const GRegex *spellings, const char *name)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(spellings, name, 0, &match))
        return NULL;
    g_autofree char *stem = g_match_info_fetch(match, 1);
    g_autofree char *lower = g_ascii_strdown(stem, -1);
    g_autofree char *result = g_strdup_printf("MPI_%c%s", g_ascii_toupper(lower[0]), lower + 1);
    return g_intern_string(result);
}

const char **mpi_calls_by_edge(const struct view *view)
{
    const struct profile *profile = view->profile;
    const char **names = g_new0(const char *, view->call_count + 1);
    g_autofree enum runtime *runtimes = runtimes_by_module(profile);
    g_autoptr(GRegex) spellings = g_regex_new("^[op]?mpi_(\\w+?)(_f|_f08|_f08ts)?_*$",
                                              G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (uint32_t edge = 0; edge < view->call_count; edge++) {
        const struct call *call = &view->calls[edge];
        if (runtime_of(profile, runtimes, call->callee) == RUNTIME_MPI &&
            runtime_of(profile, runtimes, call->caller) != RUNTIME_MPI)
            names[edge] = c_name(spellings, profile->functions[call->callee].name);
    }
    return names;
}

struct runtime_cost *runtime_costs_by_thread(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct runtime_cost *threads = g_new0(struct runtime_cost, profile->thread_count + 1);
    if (view->has_stacks || view->measure.is_rate)
        return threads;

    g_autofree const char **mpi_calls = mpi_calls_by_edge(view);
    const struct costs *costs = &profile->call_costs;
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t edge = costs->items[row], thread = costs->threads[row];
        if (mpi_calls[edge] && view->threads[thread])
            threads[thread].mpi += view_row_cost(view, costs, row, view->calls[edge].site).amount;
    }

    g_autofree enum runtime *runtimes = runtimes_by_module(profile);
    costs = &profile->self_costs;
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t frame = view->item_frames[costs->items[row]], thread = costs->threads[row];
        if (view->threads[thread] &&
            runtime_of(profile, runtimes, view->frames[frame].function) == RUNTIME_OPENMP)
            threads[thread].openmp += view_row_cost(view, costs, row, frame).amount;
    }
    return threads;
}

struct runtime_cost runtime_cost_total(const struct view *view)
{
    g_autofree struct runtime_cost *threads = runtime_costs_by_thread(view);
    struct runtime_cost total = {0};
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++) {
        total.mpi += threads[thread].mpi;
        total.openmp += threads[thread].openmp;
    }
    return total;
}
