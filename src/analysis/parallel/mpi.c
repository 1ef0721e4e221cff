#include "analysis/parallel/mpi.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/parallel/mpi_sites.h"
#include "analysis/parallel/mpi_waits.h"
#include "analysis/parallel/openmp.h"
#include "analysis/parallel/runtimes.h"
#include "analysis/view/own_code.h"
#include "analysis/view/processes.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

const char *mpi_kind_name(enum mpi_kind kind)
{
    static const char *const names[MPI_KIND_COUNT] = {
        [MPI_KIND_OTHER] = "other",
        [MPI_KIND_SETUP] = "start and end",
        [MPI_KIND_POINT_TO_POINT] = "point-to-point",
        [MPI_KIND_COMPLETION] = "wait and test",
        [MPI_KIND_COLLECTIVE] = "collective",
        [MPI_KIND_ONE_SIDED] = "one-sided",
        [MPI_KIND_FILE] = "I/O",
        [MPI_KIND_COMMUNICATOR] = "communicators",
    };
    return names[kind];
}

/* By process: whether it called MPI. A rank's wrapper script, for one, did not. */
static bool *find_mpi_processes(const struct view *view)
{
    const struct profile *profile = view->profile;
    bool *uses_mpi = g_new0(bool, profile->process_count + 1);
    const struct mpi_data *data = profile_mpi(profile);
    for (uint32_t id = 0; data && id < data->cost_count; id++)
        uses_mpi[profile->threads[data->costs[id].thread].process] = true;
    for (uint32_t id = 0; data && id < data->span_count; id++)
        uses_mpi[profile->threads[data->spans[id].main_thread].process] = true;
    g_autofree struct mpi_entry *entries = mpi_entries_by_frame(view);
    for (size_t row = 0; entries && row < view->costs->count; row++) {
        if (entries[view_row_frame(view, row)].call)
            uses_mpi[profile->threads[view->costs->threads[row]].process] = true;
    }
    return uses_mpi;
}

static bool is_of_other_job(const struct process *process)
{
    return process->job != 0 && process->rank == NO_ID;
}

/* An MPI program that no launcher started is rank 0 of its own world. */
static uint32_t rank_of(const struct process *process)
{
    return process->rank == NO_ID ? 0 : process->rank;
}

static int compare_ranks(const void *left, const void *right)
{
    return compare_values(((const struct mpi_rank *)left)->rank,
                          ((const struct mpi_rank *)right)->rank);
}

/* Returns each thread's place among the ranks, or NO_ID. */
static uint32_t *list_ranks(struct mpi_analysis *analysis, const struct view *view)
{
    const struct profile *profile = view->profile;
    g_autofree bool *uses_mpi = find_mpi_processes(view);
    uint32_t *indices = id_array_create(profile->thread_count);
    struct id_map seen = {0};
    for (uint32_t thread = 0; thread < profile->thread_count; thread++) {
        const struct process *process = &profile->processes[profile->threads[thread].process];
        if (!view->threads[thread] || !uses_mpi[profile->threads[thread].process] ||
            is_of_other_job(process) || thread_role(profile, thread) == ROLE_POOL)
            continue;
        struct mpi_rank rank = {.rank = rank_of(process), .host = process->host};
        indices[thread] = rank.rank;
        if (id_map_intern(&seen, rank.rank, analysis->rank_count) == analysis->rank_count)
            array_append(analysis->ranks, analysis->rank_count, rank);
    }
    id_map_deinit(&seen);
    if (!analysis->ranks)
        return indices;
    qsort(analysis->ranks, analysis->rank_count, sizeof *analysis->ranks, compare_ranks);
    for (uint32_t thread = 0; thread < profile->thread_count; thread++) {
        struct mpi_rank wanted = {.rank = indices[thread]};
        const struct mpi_rank *found =
            bsearch(&wanted, analysis->ranks, analysis->rank_count, sizeof wanted, compare_ranks);
        indices[thread] = found ? (uint32_t)(found - analysis->ranks) : NO_ID;
    }
    return indices;
}

/* Until the end, `useful` holds the whole span. */
static void split_spans(struct mpi_analysis *analysis, const struct mpi_data *data,
                        const uint32_t *rank_indices)
{
    for (uint32_t id = 0; id < data->span_count; id++) {
        const struct mpi_span *span = &data->spans[id];
        uint32_t index = rank_indices[span->main_thread];
        if (index != NO_ID) {
            analysis->ranks[index].useful += span->elapsed;
            analysis->ranks[index].in_mpi += span->in_mpi;
        }
    }
    for (uint32_t index = 0; index < analysis->rank_count; index++) {
        struct mpi_rank *rank = &analysis->ranks[index];
        analysis->elapsed = MAX(analysis->elapsed, rank->useful);
        rank->useful -= MIN(rank->useful, rank->in_mpi);
    }
}

/* What lies outside MPI calls is not timed by context, so samples tell it. */
static void split_focus(struct mpi_analysis *analysis, const struct view *view,
                        const uint32_t *rank_indices)
{
    const struct profile *profile = view->profile;
    const struct mpi_data *data = profile_mpi(profile);
    g_autofree bool *is_main = g_new0(bool, profile->thread_count + 1);
    for (uint32_t id = 0; id < data->span_count; id++)
        is_main[data->spans[id].main_thread] = rank_indices[data->spans[id].main_thread] != NO_ID;
    g_autofree struct mpi_rank *kept = g_new0(struct mpi_rank, analysis->rank_count);
    for (const struct mpi_cost *cost = data->costs; cost < data->costs + data->cost_count; cost++) {
        if (is_main[cost->thread] && cost->kind != MPI_KIND_SETUP &&
            view_in_focus(view, view->item_frames[cost->node]))
            kept[rank_indices[cost->thread]].in_mpi += cost->time;
    }
    g_autofree bool *is_in_mpi = frames_in_mpi(view);
    uint32_t wall = profile_find_metric(profile, "wall");
    for (size_t row = 0; wall != NO_ID && row < view->costs->count; row++) {
        uint32_t thread = profile->threads[view->costs->threads[row]].whole;
        if (is_main[thread] && view_keeps_row(view, row) && !is_in_mpi[view_row_frame(view, row)])
            kept[rank_indices[thread]].useful += costs_value(view->costs, row, wall);
    }
    analysis->elapsed = 0;
    for (uint32_t index = 0; index < analysis->rank_count; index++) {
        struct mpi_rank *rank = &analysis->ranks[index];
        rank->useful = MIN(rank->useful, kept[index].useful);
        rank->in_mpi = kept[index].in_mpi;
        analysis->elapsed = MAX(analysis->elapsed, rank->useful + rank->in_mpi);
    }
}

static void split_counts(struct mpi_analysis *analysis, const struct view *view,
                         const uint32_t *rank_indices)
{
    for (size_t row = 0; row < view->costs->count; row++) {
        uint32_t index = rank_indices[view->costs->threads[row]];
        if (index != NO_ID)
            analysis->ranks[index].useful += view_row_cost(view, row).amount;
    }
    g_autofree struct runtime_cost *threads = runtime_costs_by_thread(view);
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++) {
        if (rank_indices[thread] == NO_ID)
            continue;
        struct mpi_rank *rank = &analysis->ranks[rank_indices[thread]];
        rank->in_mpi += threads[thread].mpi;
        rank->useful -= MIN(rank->useful, threads[thread].mpi + threads[thread].openmp);
    }
}

static void find_efficiencies(struct mpi_analysis *analysis)
{
    const struct mpi_rank *busiest = &analysis->ranks[0];
    double sum = 0;
    for (uint32_t index = 0; index < analysis->rank_count; index++) {
        sum += (double)analysis->ranks[index].useful;
        if (analysis->ranks[index].useful > busiest->useful)
            busiest = &analysis->ranks[index];
    }
    double most = (double)busiest->useful;
    analysis->busiest_rank = busiest->rank;
    analysis->load_balance = most > 0 ? sum / analysis->rank_count / most : NAN;
    analysis->communication_efficiency = analysis->elapsed ? most / (double)analysis->elapsed : NAN;
    analysis->parallel_efficiency = analysis->load_balance * analysis->communication_efficiency;
    analysis->hybrid_efficiency = analysis->parallel_efficiency * analysis->openmp_efficiency;
}

static void add_link(struct mpi_analysis *analysis, struct id_map *ids, struct mpi_link link)
{
    if (link.messages == 0)
        return;
    uint32_t id = id_map_intern(ids, id_pair(link.sender, link.receiver), analysis->link_count);
    if (id == analysis->link_count) {
        array_append(analysis->links, analysis->link_count, link);
    } else {
        analysis->links[id].messages += link.messages;
        analysis->links[id].bytes += link.bytes;
    }
}

static int compare_links(const void *left_pointer, const void *right_pointer)
{
    const struct mpi_link *left = left_pointer, *right = right_pointer;
    return compare_values(id_pair(left->sender, left->receiver),
                          id_pair(right->sender, right->receiver));
}

static void gather_links(struct mpi_analysis *analysis, const struct view *view)
{
    const struct profile *profile = view->profile;
    const struct mpi_data *data = profile_mpi(profile);
    g_autofree bool *is_in_view = kept_processes(view);
    struct id_map ids = {0};
    for (uint32_t id = 0; id < data->traffic_count; id++) {
        const struct mpi_traffic *traffic = &data->traffic[id];
        if (!is_in_view[traffic->process] || is_of_other_job(&profile->processes[traffic->process]))
            continue;
        uint32_t rank = rank_of(&profile->processes[traffic->process]);
        add_link(analysis, &ids,
                 (struct mpi_link){rank, traffic->peer, traffic->messages, traffic->bytes});
        add_link(analysis, &ids,
                 (struct mpi_link){traffic->peer, rank, traffic->fetches, traffic->fetched_bytes});
    }
    id_map_deinit(&ids);
    array_sort(analysis->links, analysis->link_count, compare_links);
}

static struct mpi_analysis *analyse(const struct view *asked, struct mpi_analysis manner)
{
    const struct view *view = view_whole(asked);
    const struct mpi_data *data = profile_mpi(view->profile);
    bool is_summed = selects_pools(view->profile, view->threads);
    if (data && (data->lacks_contexts || is_summed) && view->in_focus)
        return NULL;
    OWNED(mpi_analysis) *analysis = g_new0(struct mpi_analysis, 1);
    *analysis = manner;
    g_autofree uint32_t *rank_indices = list_ranks(analysis, view);
    if (analysis->rank_count == 0)
        return NULL;
    analysis->waits = analysis->skips_waits ? NULL : waits_of(view->profile);
    analysis->is_cost_in_view = g_new0(bool, data ? data->cost_count + 1 : 1);
    mpi_gather_sites(analysis, view, rank_indices);
    if (analysis->site_count == 0)
        return NULL;
    analysis->is_timed = data != NULL;
    analysis->openmp_efficiency = openmp_efficiency(view);
    if (data) {
        analysis->library = data->library;
        split_spans(analysis, data, rank_indices);
        if (view->in_focus)
            split_focus(analysis, view, rank_indices);
        else if (!is_summed)
            gather_links(analysis, view);
    } else {
        split_counts(analysis, view, rank_indices);
    }
    find_efficiencies(analysis);
    mpi_finish_waits(analysis, view->profile, rank_indices);
    return g_steal_pointer(&analysis);
}

struct mpi_analysis *mpi_analyse(const struct view *view)
{
    return analyse(view, (struct mpi_analysis){.is_in_own_terms = view->whole});
}

struct mpi_analysis *mpi_analyse_by_context(const struct view *view)
{
    return analyse(view,
                   (struct mpi_analysis){.is_in_own_terms = view->whole, .is_by_context = true});
}

struct mpi_analysis *mpi_analyse_without_waits(const struct view *view, bool is_by_context)
{
    return analyse(view, (struct mpi_analysis){.is_in_own_terms = view->whole,
                                               .is_by_context = is_by_context,
                                               .skips_waits = true});
}

struct mpi_analysis *mpi_in_own_terms(const struct mpi_analysis *analysis, const struct view *view)
{
    bool differs = false;
    for (const struct mpi_site *site = analysis->sites;
         site < analysis->sites + analysis->site_count; site++)
        differs |= mpi_site_own_location(view->profile, site) != site->location;
    return differs ? analyse(view, (struct mpi_analysis){.is_in_own_terms = true}) : NULL;
}

uint32_t mpi_site_own_location(const struct profile *profile, const struct mpi_site *site)
{
    bool has_caller = site->callers.count > 0 && site->callers.items[0].location != NO_ID;
    return has_caller && !is_own_location(profile, site->location) ? site->callers.items[0].location
                                                                   : site->location;
}

void mpi_analysis_destroy(struct mpi_analysis *analysis)
{
    for (uint32_t id = 0; id < analysis->site_count; id++)
        g_free(analysis->sites[id].callers.items);
    g_free(analysis->is_cost_in_view);
    g_free(analysis->sites);
    g_free(analysis->ranks);
    g_free(analysis->links);
    g_free(analysis);
}
