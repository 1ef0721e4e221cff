#include "analysis/summing/spreads.h"

#include "analysis/breakdown/kept_spreads.h"
#include "analysis/parallel/mpi_sites.h"
#include "analysis/view/helper_threads.h"
#include "analysis/view/own_frames.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "profile/naming/symbolize.h"
#include "profile/tree/tree.h"

/* By thread. A rank whose program is in another batch is counted there. */
static bool *select_ranks(const struct profile *profile)
{
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    struct id_map ranks = {0};
    for (uint32_t id = 0; id < profile->process_count; id++) {
        if (profile->processes[id].rank != NO_ID && (spans[id] || !profile_mpi(profile)))
            id_map_intern(&ranks, profile->processes[id].rank, 0);
    }
    bool *threads = g_new(bool, profile->thread_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        threads[id] = id_map_find(&ranks, profile_thread_rank(profile, id)) != NO_ID;
    id_map_deinit(&ranks);
    return threads;
}

static void note_rows(struct job_summary *summary, const struct view *view, enum key key)
{
    OWNED(breakdown) *breakdown = breakdown_by(view, key);
    for (uint32_t index = 0; index < breakdown->row_count; index++) {
        const struct breakdown_row *row = &breakdown->rows[index];
        for (enum row_order cost = ORDER_BY_SELF; cost <= ORDER_BY_INCLUSIVE; cost++) {
            struct spread spread = cost == ORDER_BY_SELF ? row->self_spread : row->inclusive_spread;
            if (spread.sum > 0)
                summary_add_spread(
                    summary, (struct rank_spread){breakdown_digest(breakdown, row, cost),
                                                  spread.least, spread.most, spread.sum,
                                                  spread.slowest_rank, breakdown->rank_count});
        }
    }
}

static void note_sites(struct job_summary *summary, const struct view *view, bool is_by_context)
{
    OWNED(mpi_analysis) *mpi = mpi_analyse_without_waits(view, is_by_context);
    for (uint32_t index = 0; mpi && index < mpi->site_count; index++) {
        const struct mpi_site *site = &mpi->sites[index];
        summary_add_spread(summary,
                           (struct rank_spread){mpi_site_digest(mpi, view_whole(view), site),
                                                site->least_time, site->most_time, site->time,
                                                site->most_time_rank, mpi->rank_count});
    }
}

static void note_metric(struct profile *profile, const char *metric, const bool *threads)
{
    struct job_summary *summary = profile_edit_summary(profile);
    struct selection selection = {.metric = metric, .threads = threads, .only_own = true};
    OWNED(view) *own = view_create(profile, &selection, NULL);
    for (const struct view *view = own; view; view = view->whole) {
        note_rows(summary, view, KEY_FUNCTION);
        note_rows(summary, view, KEY_LINE);
        if (!metric) {
            note_sites(summary, view, false);
            note_sites(summary, view, true);
        }
    }
    if (own) {
        note_rows(summary, own->whole, KEY_MODULE);
        note_rows(summary, own->whole, KEY_THREAD);
    }
}

void note_spreads(struct profile *profile)
{
    profile_symbolize(profile);
    profile_build_tree(profile, (struct tree_savings){0});
    outside_own_code(profile);
    g_autofree bool *threads = select_ranks(profile);
    note_metric(profile, NULL, threads);
    /* As readers do for wall time. */
    g_autofree bool *is_helper = find_helper_threads(profile);
    for (uint32_t id = 0; is_helper && id < profile->thread_count; id++)
        threads[id] &= !is_helper[id];
    note_metric(profile, "wall", threads);
}
