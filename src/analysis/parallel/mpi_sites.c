#include "analysis/parallel/mpi_sites.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/parallel/mpi_waits.h"
#include "analysis/parallel/runtimes.h"
#include "analysis/view/digests.h"
#include "analysis/view/own_code.h"
#include "analysis/view/view.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

struct rank_time {
    uint32_t site;
    uint32_t rank;
    uint64_t time;
};

struct gathering {
    struct mpi_analysis *analysis;
    const struct view *view;
    const uint32_t *rank_indices;
    uint32_t *own_frames;
    struct id_map keys; /* Each step of a site's key, made into an id. */
    struct id_map sites;
    uint32_t *context_ids; /* By the frame of an MPI function. */
    struct site_context *contexts;
    uint32_t context_count;
    struct id_map rank_time_ids;
    struct rank_time *rank_times;
    uint32_t rank_time_count;
};

static uint32_t intern(struct id_map *map, uint64_t key)
{
    return id_map_intern(map, key, map->count);
}

uint32_t mpi_context_caller(const struct view *view, uint32_t frame, bool only_own)
{
    do
        frame = view->frames[frame].parent;
    while (only_own && frame != NO_ID &&
           !is_own_function(view->profile, view->frames[frame].function));
    return frame;
}

static uint32_t extend_key(struct gathering *gathering, uint32_t key, uint32_t more)
{
    return intern(&gathering->keys, id_pair(key, more));
}

static uint32_t site_key(struct gathering *gathering, const struct mpi_site *site)
{
    const struct view *view = gathering->view;
    uint32_t key = extend_key(gathering, NO_ID, g_quark_from_string(site->call));
    key = extend_key(gathering, key, site->via);
    uint32_t frame = site->frame;
    do {
        const struct location *location = view_location(view, frame);
        key = extend_key(gathering, key, location->function);
        key = extend_key(gathering, extend_key(gathering, key, location->file), location->line);
        frame = mpi_context_caller(view, frame, gathering->analysis->is_in_own_terms);
    } while (gathering->analysis->is_by_context && frame != NO_ID);
    return key;
}

uint64_t mpi_site_digest(const struct mpi_analysis *analysis, const struct view *view,
                         const struct mpi_site *site)
{
    uint64_t digest =
        digest_text(analysis->is_in_own_terms + 2U * analysis->is_by_context, site->call);
    digest = digest_function(digest, view->profile, site->via);
    uint32_t frame = site->frame;
    do {
        digest = digest_line(digest, view->profile, view_location(view, frame));
        frame = mpi_context_caller(view, frame, analysis->is_in_own_terms);
    } while (analysis->is_by_context && frame != NO_ID);
    return digest;
}

static struct site_context add_context(struct gathering *gathering, const struct mpi_cost *cost,
                                       uint32_t call_frame)
{
    struct mpi_analysis *analysis = gathering->analysis;
    const struct frame *frames = gathering->view->frames;
    struct mpi_site site = {
        .call = cost->call, .kind = cost->kind, .frame = frames[call_frame].parent, .via = NO_ID};
    if (gathering->analysis->is_in_own_terms)
        site.via = climb_to_own_code(gathering->view, gathering->own_frames, &site.frame);
    site.location = frames[site.frame].location;
    uint32_t id = intern(&gathering->sites, site_key(gathering, &site));
    if (id == analysis->site_count)
        array_append(analysis->sites, analysis->site_count, site);
    return (struct site_context){.site = id, .frame = site.frame};
}

static bool is_selected_pool(const struct view *view, uint32_t thread)
{
    return view->threads[thread] &&
           is_pool_of_ranks(view->profile, view->profile->threads[thread].process);
}

/* `frame` is that of the MPI function. */
static void add_cost(struct gathering *gathering, const struct mpi_cost *cost, uint32_t frame,
                     uint64_t inclusive)
{
    struct mpi_analysis *analysis = gathering->analysis;
    uint32_t rank_index = gathering->rank_indices[cost->thread];
    if (rank_index == NO_ID && !is_selected_pool(gathering->view, cost->thread))
        return;
    if (gathering->context_ids[frame] == NO_ID)
        gathering->context_ids[frame] = array_append(gathering->contexts, gathering->context_count,
                                                     add_context(gathering, cost, frame));
    struct site_context *context = &gathering->contexts[gathering->context_ids[frame]];
    context->amounts.calls += cost->calls;
    context->amounts.cost += cost->time + inclusive;

    struct mpi_site *site = &analysis->sites[context->site];
    site->calls += cost->calls;
    site->bytes_sent += cost->bytes_sent;
    site->bytes_received += cost->bytes_received;
    site->time += cost->time;
    site->inclusive += inclusive;
    analysis->time += cost->time;
    if (analysis->waits)
        mpi_add_wait(analysis, site,
                     (uint32_t)(cost - profile_mpi(gathering->view->profile)->costs), cost->time);
    if (rank_index == NO_ID)
        return;

    struct mpi_rank *rank = &analysis->ranks[rank_index];
    rank->calls += cost->calls;
    rank->bytes_sent += cost->bytes_sent;
    rank->bytes_received += cost->bytes_received;

    struct rank_time fresh = {.site = (uint32_t)(site - analysis->sites), .rank = rank->rank};
    uint32_t id = intern(&gathering->rank_time_ids, id_pair(fresh.site, rank_index));
    if (id == gathering->rank_time_count)
        array_append(gathering->rank_times, gathering->rank_time_count, fresh);
    gathering->rank_times[id].time += cost->time;
}

static void add_timed_calls(struct gathering *gathering)
{
    const struct mpi_data *data = profile_mpi(gathering->view->profile);
    for (uint32_t id = 0; data && id < data->cost_count; id++) {
        const struct mpi_cost *cost = &data->costs[id];
        uint32_t frame = gathering->view->item_frames[cost->node];
        if (cost->calls + cost->time > 0 && view_in_focus(gathering->view, frame))
            add_cost(gathering, cost, frame, 0);
    }
}

static void add_counted_calls(struct gathering *gathering)
{
    const struct view *view = gathering->view;
    g_autofree struct mpi_entry *entries = mpi_entries_by_frame(view);
    for (size_t row = 0; entries && row < view->costs->count; row++) {
        uint32_t frame = view_row_frame(view, row);
        struct mpi_entry entry = entries[frame];
        if (!entry.call || !view_keeps_row(view, row))
            continue;
        struct mpi_cost cost = {.call = entry.call,
                                .thread = view->costs->threads[row],
                                .calls = frame == entry.frame ? view->costs->tallies[row] : 0};
        add_cost(gathering, &cost, entry.frame, view_row_cost(view, row).amount);
    }
}

static void find_extremes(const struct gathering *gathering)
{
    struct mpi_analysis *analysis = gathering->analysis;
    g_autofree uint32_t *ranks_seen = g_new0(uint32_t, analysis->site_count + 1);
    for (uint32_t id = 0; id < gathering->rank_time_count; id++) {
        const struct rank_time *entry = &gathering->rank_times[id];
        struct mpi_site *site = &analysis->sites[entry->site];
        bool is_first = ranks_seen[entry->site]++ == 0;
        if (is_first || entry->time < site->least_time)
            site->least_time = entry->time;
        if (is_first || entry->time > site->most_time ||
            (entry->time == site->most_time && entry->rank < site->most_time_rank)) {
            site->most_time = entry->time;
            site->most_time_rank = entry->rank;
        }
    }
    for (uint32_t id = 0; id < analysis->site_count; id++) {
        if (ranks_seen[id] < analysis->rank_count)
            analysis->sites[id].least_time = 0;
    }
}

static void add_summed_ranks(const struct gathering *gathering)
{
    struct mpi_analysis *analysis = gathering->analysis;
    const struct profile *profile = gathering->view->profile;
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        if (gathering->rank_indices[id] == NO_ID || !gathering->view->threads[id])
            continue;
        struct summary_thread thread = summary_thread(profile, id);
        struct mpi_rank *rank = &analysis->ranks[gathering->rank_indices[id]];
        rank->calls += thread.calls;
        rank->bytes_sent += thread.bytes_sent;
        rank->bytes_received += thread.bytes_received;
    }
    for (struct mpi_site *site = analysis->sites; site < analysis->sites + analysis->site_count;
         site++) {
        struct rank_spread spread = {mpi_site_digest(analysis, gathering->view, site),
                                     .sum = site->time, .most_rank = NO_ID};
        summary_find_spread(profile, analysis->rank_count, &spread);
        site->least_time = spread.least;
        site->most_time = spread.most;
        site->most_time_rank = spread.most_rank;
    }
}

static int compare_sites(const void *left_pointer, const void *right_pointer)
{
    const struct mpi_site *left = left_pointer, *right = right_pointer;
    int order = compare_values(right->time + right->inclusive, left->time + left->inclusive);
    if (order == 0)
        order = strcmp(left->call, right->call);
    return order ? order : compare_values(left->location, right->location);
}

void mpi_gather_sites(struct mpi_analysis *analysis, const struct view *view,
                      const uint32_t *rank_indices)
{
    g_autofree uint32_t *own_frames = view_own_frames(view);
    g_autofree uint32_t *context_ids = id_array_create(view->frame_count);
    struct gathering gathering = {analysis, view, rank_indices, own_frames,
                                  .context_ids = context_ids};
    add_timed_calls(&gathering);
    add_counted_calls(&gathering);
    g_autofree struct callers *callers = find_callers(
        view, own_frames, gathering.contexts, gathering.context_count, analysis->site_count);
    for (uint32_t id = 0; id < analysis->site_count; id++)
        analysis->sites[id].callers = callers[id];
    find_extremes(&gathering);
    if (selects_pools(view->profile, view->threads))
        add_summed_ranks(&gathering);
    array_sort(analysis->sites, analysis->site_count, compare_sites);

    id_map_deinit(&gathering.keys);
    id_map_deinit(&gathering.sites);
    id_map_deinit(&gathering.rank_time_ids);
    g_free(gathering.contexts);
    g_free(gathering.rank_times);
}
