/* MPI ranks of which some have much more to do than the others. */
#include "analysis/advice/advisor.h"
#include "analysis/parallel/mpi.h"
#include "analysis/view/layers.h"
#include "analysis/view/own_code.h"
#include "analysis/view/thread_times.h"
#include "profile/loading/job_summary.h"
#include "support/array.h"

enum {
    LEAST_WAIT = 20 * 1000 * 1000
};

static const double least_lost_share = 0.1;
/* Of the busiest rank's lead, for a function to be named. */
static const double least_explained_share = 0.25;

/* By frame: the innermost of the user's functions, or NO_ID in an MPI or OpenMP library. */
static uint32_t *responsible_functions(const struct view *view)
{
    uint32_t *functions = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (is_own_function(view->profile, frame->function))
            functions[id] = frame->function;
        else if (frame->parent != NO_ID &&
                 location_layer(view->profile, frame->location) <= LAYER_RUNTIME)
            functions[id] = functions[frame->parent];
    }
    return functions;
}

/* The function in which the busiest rank is longest beyond the mean of all ranks, or NO_ID. */
static uint32_t find_excess(const struct advisor *advisor, uint64_t lead)
{
    const struct view *view = advisor->view;
    const struct costs *costs = view->costs;
    struct time_metrics metrics;
    if (!find_time_metrics(view, &metrics))
        return NO_ID;
    g_autofree uint32_t *functions = responsible_functions(view);
    g_autofree double *excess = g_new0(double, view->profile->function_count + 1);
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t rank = profile_thread_rank(view->profile, costs->threads[row]);
        uint32_t function = functions[view_row_frame(view, row)];
        /* Only the main thread holds up the other ranks. */
        const struct thread *thread = &view->profile->threads[costs->threads[row]];
        if (function == NO_ID || thread->number != 0 ||
            (rank == NO_ID && !is_pool_of_ranks(view->profile, thread->process)))
            continue;
        excess[function] += (double)wall_time(row_times(view, metrics, row)) *
                            ((rank == advisor->mpi->busiest_rank) - 1.0 / advisor->mpi->rank_count);
    }
    uint32_t most = NO_ID;
    for (uint32_t id = 0; id < view->profile->function_count; id++) {
        if (excess[id] > (most == NO_ID ? least_explained_share * (double)lead : excess[most]))
            most = id;
    }
    return most;
}

void advise_on_rank_imbalance(struct advisor *advisor)
{
    const struct mpi_analysis *mpi = advisor->mpi;
    if (!mpi || !mpi->is_timed || mpi->rank_count < 2 || has_crowded_ranks(advisor))
        return;
    uint64_t most = 0, sum = 0;
    for (uint32_t rank = 0; rank < mpi->rank_count; rank++) {
        most = MAX(most, mpi->ranks[rank].useful);
        sum += mpi->ranks[rank].useful;
    }
    uint64_t mean = sum / mpi->rank_count;
    if (most - mean < LEAST_WAIT || (double)(most - mean) < least_lost_share * (double)mpi->elapsed)
        return;
    struct finding finding = whole_run_finding;
    uint32_t function = find_excess(advisor, most - mean);
    if (function != NO_ID)
        point_at_function(&finding, advisor->profile, function);
    finding.kind = "rank-imbalance";
    finding.cost.amount = most * mpi->rank_count - sum;
    finding.thread_time = mpi->elapsed * mpi->rank_count;
    finding.title = g_strdup("The ranks are imbalanced");
    finding.evidence = g_strdup_printf(
        "Rank %u computes for %s, and the average rank for %s, so the others wait for it in MPI.%s",
        mpi->busiest_rank, format_nanoseconds(most).text, format_nanoseconds(mean).text,
        finding.function == NO_ID ? "" : " It is furthest behind in this function.");
    finding.remedy =
        g_strdup("Divide the domain by work rather than by size, and share out what one "
                 "rank does alone, such as output. sonde report --by rank,function "
                 "shows what each rank does.");
    add_finding(advisor, finding);
}
