#include "analysis/parallel/mpi_waits.h"

#include "analysis/measure/cost_json.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"

static void add_wait(struct mpi_wait *sum, const struct site_wait *part, uint64_t time)
{
    if (!part->is_divided)
        return;
    sum->is_known = true;
    sum->divided += time;
    estimate_add(&sum->waiting, &part->wait, 1);
}

void mpi_add_wait(struct mpi_analysis *analysis, struct mpi_site *site, uint32_t cost,
                  uint64_t time)
{
    analysis->is_cost_in_view[cost] = true;
    add_wait(&site->wait, &analysis->waits->division.sites[cost], time);
    add_wait(&analysis->wait, &analysis->waits->division.sites[cost], time);
}

/* On an ideal network the busiest rank would still compute, and wait for others' computing. */
static void find_factors(struct mpi_analysis *analysis, const struct mpi_rank *busiest,
                         const bool *is_its_cost)
{
    double useful = (double)busiest->useful, elapsed = (double)analysis->elapsed;
    double waiting =
        busiest->wait.waiting.amount - waits_for_transfers(analysis->waits, is_its_cost);
    /* A rank whose span is short has waited for the others in MPI_Finalize. */
    double outside = elapsed - useful - (double)busiest->in_mpi;
    double ideal = MIN(useful + MAX(waiting, 0) + MAX(outside, 0), elapsed);
    if (!(ideal > 0))
        return;
    analysis->serialisation_efficiency = useful / ideal;
    analysis->transfer_efficiency = ideal / elapsed;
    double all = busiest->wait.waiting.amount, share = all > 0 ? MAX(waiting, 0) / all : 1;
    analysis->factor_error = share * estimate_error(&busiest->wait.waiting) / ideal;
}

/* A summed rank's sites are those of its pool, so its waits are the ones that it kept itself. */
static void add_summed_waits(struct mpi_analysis *analysis, const struct profile *profile,
                             const uint32_t *rank_indices)
{
    const struct mpi_data *data = profile_mpi(profile);
    const struct division *division = &analysis->waits->division;
    const struct events *events = &analysis->waits->events;
    g_autofree struct estimate *waits = g_new0(struct estimate, profile->thread_count + 1);
    g_autofree uint32_t *kept = g_new0(uint32_t, profile->thread_count + 1);
    for (uint32_t index = 0; index < events->count; index++)
        kept[events->all[index].thread] += event_ends(&events->all[index]);
    for (const struct delay *delay = division->delays;
         delay < division->delays + division->delay_count; delay++) {
        uint32_t thread = delay->event->thread;
        if (data->costs[delay->event->operation->site].thread ==
            summary_thread(profile, thread).pool)
            division_count(division, &waits[thread], delay, delay->amount);
    }
    for (const struct mpi_span *span = data->spans; span < data->spans + data->span_count; span++) {
        uint32_t thread = span->main_thread;
        if (thread_role(profile, thread) != ROLE_SUMMED || rank_indices[thread] == NO_ID)
            continue;
        uint64_t time = summary_thread(profile, thread).time_with_partners;
        struct site_wait sum = {.is_divided = true, .wait = waits[thread]};
        sum.wait.amount = MIN(sum.wait.amount, (double)time);
        sum.wait.doubt += events->thinning.least_chance < 1 ? (double)time / (kept[thread] + 1) : 0;
        add_wait(&analysis->ranks[rank_indices[thread]].wait, &sum, time);
    }
}

void mpi_finish_waits(struct mpi_analysis *analysis, const struct profile *profile,
                      const uint32_t *rank_indices)
{
    analysis->serialisation_efficiency = analysis->transfer_efficiency = NAN;
    if (!analysis->waits)
        return;
    const struct mpi_data *data = profile_mpi(profile);
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    if (profile_summary(profile))
        add_summed_waits(analysis, profile, rank_indices);
    g_autofree bool *is_of_busiest = g_new0(bool, data->cost_count + 1);
    for (uint32_t id = 0; id < data->cost_count; id++) {
        const struct mpi_cost *cost = &data->costs[id];
        const struct mpi_span *span = spans[profile->threads[cost->thread].process];
        if (!analysis->is_cost_in_view[id] || !span || span->main_thread != cost->thread)
            continue;
        struct mpi_rank *rank = &analysis->ranks[rank_indices[cost->thread]];
        add_wait(&rank->wait, &analysis->waits->division.sites[id], cost->time);
        is_of_busiest[id] = rank->rank == analysis->busiest_rank;
    }
    for (uint32_t index = 0; index < analysis->rank_count; index++) {
        if (analysis->ranks[index].rank == analysis->busiest_rank)
            find_factors(analysis, &analysis->ranks[index], is_of_busiest);
    }
}

struct wait_cause *mpi_find_causes(const struct mpi_analysis *analysis, const struct view *view,
                                   uint32_t *count)
{
    *count = 0;
    /* A chain of waits through a pool cannot be followed for some ranks alone. */
    bool is_of_some =
        profile_summary(view->profile) && !selects_pools(view->profile, view->threads);
    return analysis->waits && !is_of_some
               ? find_wait_causes(analysis->waits, view, analysis->is_cost_in_view, count)
               : NULL;
}

void mpi_add_wait_to_json(json_t *object, const struct mpi_wait *wait)
{
    double unit = wait->is_known ? 1e-9 : NAN;
    json_object_update_new(object,
                           json_pack("{so so so}", "wait", json_number(wait->waiting.amount * unit),
                                     "transfer", json_number(mpi_transfer(wait) * unit),
                                     "wait_error", json_number(mpi_wait_error(wait) * unit)));
}

json_t *mpi_cause_json(const struct view *view, const struct wait_cause *cause)
{
    const struct profile *profile = view->profile;
    json_t *object =
        json_pack("{so so so so so sb}", "caused", json_number(cause->caused / 1e9), "caused_error",
                  json_number(cause->error / 1e9), "rank", json_count(cause->rank), "call",
                  json_text(cause->call), "callee",
                  json_text(cause->callee == NO_ID ? NULL : profile->functions[cause->callee].name),
                  "is_transfer", cause->is_transfer);
    add_place_to_json(object, profile, cause->location);
    return object;
}
