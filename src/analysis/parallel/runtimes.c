#include "analysis/parallel/runtimes.h"

#include "profile/tree/mpi_folding.h"
#include "symbols/routines.h"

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

struct mpi_entry *mpi_entries_by_frame(const struct view *view)
{
    const struct profile *profile = view->profile;
    g_autofree enum runtime *runtimes = runtimes_by_module(profile);
    g_autofree const char **names = view->frame_calls ? mpi_function_names(profile) : NULL;
    if (!names)
        return NULL;
    struct mpi_entry *entries = g_new0(struct mpi_entry, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (frame->parent == NO_ID)
            continue;
        if (entries[frame->parent].call)
            entries[id] = entries[frame->parent];
        else if (runtime_of(profile, runtimes, view->frames[frame->parent].function) != RUNTIME_MPI)
            entries[id] = (struct mpi_entry){names[frame->function], id};
    }
    return entries;
}

bool *frames_in_mpi(const struct view *view)
{
    g_autofree enum runtime *runtimes = runtimes_by_module(view->profile);
    bool *is_in_mpi = g_new0(bool, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        is_in_mpi[id] = runtime_of(view->profile, runtimes, frame->function) == RUNTIME_MPI ||
                        (frame->parent != NO_ID && is_in_mpi[frame->parent]);
    }
    return is_in_mpi;
}

static void add_recorded_mpi_calls(const struct view *view, const enum runtime *runtimes,
                                   struct runtime_cost *threads)
{
    const struct costs *costs = &view->profile->call_costs;
    g_autofree const char **names = mpi_function_names(view->profile);
    for (size_t row = 0; names && row < costs->count; row++) {
        const struct call *call = &view->calls[costs->items[row]];
        if (names[call->callee] && view->threads[costs->threads[row]] &&
            runtime_of(view->profile, runtimes, call->caller) != RUNTIME_MPI)
            threads[costs->threads[row]].mpi += measure_row(&view->measure, costs, row).amount;
    }
}

struct runtime_cost *runtime_costs_by_thread(const struct view *view)
{
    view = view_as_recorded(view_whole(view));
    const struct profile *profile = view->profile;
    struct runtime_cost *threads = g_new0(struct runtime_cost, profile->thread_count + 1);
    if (profile_is_sampled(profile) || view->measure.is_rate)
        return threads;
    g_autofree struct mpi_entry *entries = mpi_entries_by_frame(view);
    g_autofree enum runtime *runtimes = runtimes_by_module(profile);
    if (view->calls)
        add_recorded_mpi_calls(view, runtimes, threads);
    for (size_t row = 0; row < view->costs->count; row++) {
        uint32_t frame = view_row_frame(view, row);
        struct runtime_cost *cost = &threads[view->costs->threads[row]];
        if (entries && entries[frame].call)
            cost->mpi += view_row_cost(view, row).amount;
        else if (runtime_of(profile, runtimes, view->frames[frame].function) == RUNTIME_OPENMP)
            cost->openmp += view_row_cost(view, row).amount;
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
