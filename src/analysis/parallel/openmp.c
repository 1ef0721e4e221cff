#include "analysis/parallel/openmp.h"

#include <math.h>

#include "analysis/parallel/openmp_regions.h"
#include "analysis/parallel/openmp_serial.h"
#include "analysis/view/processes.h"
#include "base/clock.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_openmp.h"
#include "profile/loading/load_periods.h"

/* By process id: whether it ran regions and has a thread in the view. */
static bool *select_processes(const struct view *view, const struct openmp_data *data)
{
    const struct profile *profile = view->profile;
    g_autofree bool *in_view = kept_processes(view);
    bool *selected = g_new0(bool, profile->process_count + 1);
    for (uint32_t index = 0; index < data->process_count; index++)
        selected[data->processes[index].process] = in_view[data->processes[index].process];
    return selected;
}

static bool is_of_rank(const struct profile *profile, uint32_t process)
{
    return profile->processes[process].rank != NO_ID || is_pool_of_ranks(profile, process);
}

/* A job script's other programs belong in no mean over ranks. */
static void prefer_ranks(struct openmp_analysis *analysis, const struct profile *profile,
                         bool *selected)
{
    for (uint32_t id = 0; id < profile->process_count; id++)
        analysis->is_of_ranks |= selected[id] && is_of_rank(profile, id);
    for (uint32_t id = 0; analysis->is_of_ranks && id < profile->process_count; id++) {
        if (selected[id] && !is_of_rank(profile, id)) {
            selected[id] = false;
            analysis->omits_processes = true;
        }
    }
}

static bool survey(struct openmp_analysis *analysis, const struct profile *profile,
                   const struct openmp_data *data, const bool *selected)
{
    struct id_map ranks = {0};
    analysis->threads = 1;
    analysis->processors = UINT32_MAX;
    for (uint32_t index = 0; index < data->process_count; index++) {
        const struct openmp_process *each = &data->processes[index];
        if (!selected[each->process] || process_role(profile, each->process) == ROLE_POOL)
            continue;
        const struct process *process = &profile->processes[each->process];
        id_map_intern(&ranks, process->rank, 0);
        analysis->threads = MAX(analysis->threads, each->most_working);
        analysis->processors = MIN(analysis->processors, process->processors);
    }
    analysis->ranks = ranks.count;
    id_map_deinit(&ranks);
    return analysis->ranks > 0;
}

/* Returns the serial time that the MPI factors already account for, or leave out. */
static uint64_t add_mpi_time(struct openmp_analysis *analysis, const struct openmp_process *process,
                             const struct mpi_span *span)
{
    if (!span)
        return 0;
    uint64_t serial = process->elapsed - MIN(process->parallel, process->elapsed);
    uint64_t in_calls = span->in_mpi - MIN(span->in_mpi, span->in_mpi_in_regions);
    analysis->serial_in_mpi += MIN(in_calls + span->in_setup, serial);
    return MIN(in_calls + process->elapsed - MIN(process->elapsed, span->elapsed), serial);
}

/* The census is an estimate, and may have seen more work than there was time for. */
static void add_process(struct openmp_analysis *analysis, const struct openmp_process *process)
{
    uint64_t parallel = MIN(process->parallel, process->elapsed);
    uint64_t serial = process->elapsed - parallel;
    double seen = 0;
    for (uint32_t index = 0; index < process->most_working; index++)
        seen += (double)process->time_with[index];
    uint64_t left = parallel;
    for (uint32_t index = 0; index < process->most_working && seen > 0; index++) {
        uint64_t time = MIN(scaled_count(process->time_with[index], (double)parallel / seen), left);
        analysis->utilisation[index + 1] += time;
        left -= time;
    }
    analysis->utilisation[0] += left;
    analysis->utilisation[1] += serial;
    analysis->elapsed += process->elapsed;
    analysis->serial += serial;
}

static void take_means(struct openmp_analysis *analysis, uint64_t left_out)
{
    analysis->elapsed /= analysis->ranks;
    analysis->serial /= analysis->ranks;
    analysis->serial_in_mpi /= analysis->ranks;
    left_out /= analysis->ranks;
    double work = -(double)left_out;
    for (uint32_t working = 0; working <= analysis->threads; working++) {
        analysis->utilisation[working] /= analysis->ranks;
        work += (double)working * (double)analysis->utilisation[working];
    }
    double available = analysis->threads * (double)(analysis->elapsed - left_out);
    analysis->efficiency = available > 0 ? CLAMP(work / available, 0, 1) : NAN;
}

/* Where there is no census. `serial` is the serial time that counts. */
static double efficiency_of_regions(const struct openmp_analysis *analysis, uint64_t serial)
{
    double elapsed = (double)serial, work = elapsed;
    for (uint32_t index = 0; index < analysis->region_count; index++) {
        const struct openmp_region *region = &analysis->regions[index];
        uint64_t lost = region->imbalance + region->lock_wait + region->overhead;
        work += region->threads * (double)(region->elapsed - MIN(lost, region->elapsed));
        /* The region around a nested one has counted its time as one thread's work. */
        if (region->is_nested)
            work -= (double)region->elapsed;
        else
            elapsed += (double)region->elapsed;
    }
    return elapsed > 0 ? CLAMP(work / analysis->threads / elapsed, 0, 1) : NAN;
}

/* A census covers some milliseconds, so it cannot tell brief phases apart. */
static bool is_too_brief_for_census(const struct profile *profile)
{
    const uint64_t least_stay = 20 * MILLISECOND;
    const struct periods *periods = profile_periods(profile);
    uint64_t elapsed = 0, entries = 0;
    for (uint32_t index = 0; index < periods->time_count; index++) {
        elapsed += periods->times[index].elapsed;
        entries += profile->cut.phases ? periods->times[index].entries : 0;
    }
    return profile_is_cut(profile) && elapsed / MAX(entries, 1) < least_stay;
}

static void sum_processes(struct openmp_analysis *analysis, const struct profile *profile,
                          const bool *selected)
{
    const struct openmp_data *data = profile_openmp(profile);
    analysis->utilisation = g_new0(uint64_t, analysis->threads + 1);
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    uint64_t left_out = 0;
    for (uint32_t index = 0; index < data->process_count; index++) {
        const struct openmp_process *process = &data->processes[index];
        if (!selected[process->process])
            continue;
        add_process(analysis, process);
        left_out += add_mpi_time(analysis, process, spans[process->process]);
    }
    take_means(analysis, left_out);
    if (is_too_brief_for_census(profile)) {
        g_clear_pointer(&analysis->utilisation, g_free);
        left_out = MIN(left_out / analysis->ranks, analysis->serial);
        analysis->efficiency = efficiency_of_regions(analysis, analysis->serial - left_out);
    }
}

static void sum_focus(struct openmp_analysis *analysis, const struct view *view,
                      const bool *selected)
{
    struct untimed_focus untimed = openmp_untimed_focus(view, selected);
    analysis->serial = untimed.serial / analysis->ranks;
    analysis->serial_in_mpi = untimed.serial_in_mpi / analysis->ranks;
    analysis->elapsed = analysis->serial + untimed.in_other_regions / analysis->ranks;
    for (uint32_t index = 0; index < analysis->region_count; index++)
        analysis->elapsed +=
            analysis->regions[index].is_nested ? 0 : analysis->regions[index].elapsed;
    analysis->efficiency =
        untimed.in_other_regions > 0
            ? NAN
            : efficiency_of_regions(analysis, analysis->serial - analysis->serial_in_mpi);
}

static struct openmp_analysis *analyse(const struct view *view, bool is_in_own_terms)
{
    const struct view *whole = view_whole(view);
    const struct openmp_data *data = profile_openmp(view->profile);
    if (!data || (data->lacks_contexts && whole->in_focus))
        return NULL;
    g_autofree bool *selected = select_processes(view, data);
    OWNED(openmp_analysis) *analysis = g_new0(struct openmp_analysis, 1);
    analysis->is_in_own_terms = is_in_own_terms;
    prefer_ranks(analysis, view->profile, selected);
    if (!survey(analysis, view->profile, data, selected))
        return NULL;
    openmp_gather_regions(analysis, view, selected);
    if (whole->in_focus)
        sum_focus(analysis, whole, selected);
    else
        sum_processes(analysis, view->profile, selected);
    openmp_find_serial_functions(analysis, view, selected);
    return g_steal_pointer(&analysis);
}

struct openmp_analysis *openmp_analyse(const struct view *view)
{
    return analyse(view, view->whole != NULL);
}

struct openmp_analysis *openmp_analyse_in_own_terms(const struct view *view)
{
    return analyse(view, true);
}

void openmp_analysis_destroy(struct openmp_analysis *analysis)
{
    for (uint32_t index = 0; index < analysis->region_count; index++) {
        g_free(analysis->regions[index].waits);
        g_free(analysis->regions[index].callers.items);
    }
    g_free(analysis->regions);
    g_free(analysis->site_regions);
    g_free(analysis->serial_functions);
    g_free(analysis->utilisation);
    g_free(analysis);
}

double openmp_efficiency(const struct view *view)
{
    OWNED(openmp_analysis) *analysis = openmp_analyse(view);
    return analysis && analysis->is_of_ranks ? analysis->efficiency : NAN;
}

const char *openmp_wait_name(enum openmp_site_kind kind)
{
    static const char *const names[OPENMP_SITE_KIND_COUNT] = {
        [OPENMP_FORK] = "end",           [OPENMP_BARRIER] = "barrier",
        [OPENMP_TASK_WAIT] = "taskwait", [OPENMP_COPYPRIVATE] = "copyprivate",
        [OPENMP_CRITICAL] = "critical",  [OPENMP_LOCK] = "lock",
        [OPENMP_ATOMIC] = "atomic",      [OPENMP_ORDERED] = "ordered",
    };
    return names[kind];
}
