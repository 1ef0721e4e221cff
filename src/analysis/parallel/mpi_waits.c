#include "analysis/parallel/mpi_waits.h"

#include "analysis/measure/cost_json.h"
#include "base/text.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "profile/naming/tail_calls.h"
#include "support/prefixes.h"

/* Of the time in calls that can wait. */
static const double notable_share = 0.05;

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

static bool is_poll(const char *call)
{
    static const char *const polls[] = {"MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Parrived",
                                        NULL};
    return has_any_prefix(call, polls);
}

/* Whatever is not waiting lowers the transfer efficiency, which readers take for the network's. */
static void add_undivided_warnings(GPtrArray *warnings, const struct mpi_analysis *analysis)
{
    double in_files = 0, one_sided = 0, polling = 0,
           all = (double)analysis->elapsed * analysis->rank_count;
    for (uint32_t index = 0; index < analysis->site_count; index++) {
        const struct mpi_site *site = &analysis->sites[index];
        if (site->kind == MPI_KIND_FILE)
            in_files += (double)site->time - site->wait.waiting.amount;
        else if (site->kind == MPI_KIND_ONE_SIDED && !site->wait.is_known)
            one_sided += (double)site->time;
        else if (is_poll(site->call))
            polling += mpi_transfer(&site->wait);
    }
    if (in_files > notable_share * all) {
        g_ptr_array_add(warnings, g_strdup_printf("File calls take %s of the run. They lower the "
                                                  "transfer efficiency, however fast the network.",
                                                  format_share(in_files / all).text));
    }
    if (one_sided > notable_share * all) {
        g_ptr_array_add(
            warnings, g_strdup_printf("One-sided calls take %s of the run. They lower the transfer "
                                      "efficiency, even where they wait for a busy partner.",
                                      format_share(one_sided / all).text));
    }
    if (polling > notable_share * all) {
        g_ptr_array_add(
            warnings,
            g_strdup_printf("Tests and probes that waited for no known partner take %s of "
                            "the run. They count as transfer, even where no data moved.",
                            format_share(polling / all).text));
    }
}

static void add_pointer_warnings(GPtrArray *warnings, const struct mpi_analysis *analysis,
                                 const struct profile *profile)
{
    enum {
        MOST_NAMED = 3
    };
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t id = 0; id < analysis->site_count; id++) {
        const struct mpi_site *site = &analysis->sites[id];
        if (!is_mpi_site_through_pointer(profile, site->location, site->call))
            continue;
        const struct location *place = &profile->locations[site->location];
        if (place->file != NO_ID && count++ < MOST_NAMED)
            g_string_append_printf(list, "%s%s at %s:%u", list->len ? ", " : "", site->call,
                                   text_file_name(profile->files[place->file].path), place->line);
    }
    if (count > 0)
        g_ptr_array_add(
            warnings, g_strdup_printf(
                          "These lines call through a pointer: %s%s. The MPI call may be the last "
                          "of a function that they call. To see its own line, build with "
                          "-fno-optimize-sibling-calls.",
                          list->str, count > MOST_NAMED ? " and more" : ""));
}

static bool has_overtaken_wildcard(const struct profile *profile)
{
    for (uint32_t id = 0; id < profile->note_count; id++) {
        if (g_str_equal(profile->notes[id].text, OVERTAKEN_WILDCARD_NOTE))
            return true;
    }
    return false;
}

GPtrArray *mpi_wait_warnings(const struct mpi_analysis *analysis, const struct profile *profile)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    add_pointer_warnings(warnings, analysis, profile);
    const struct waits *waits = analysis->waits;
    if (!waits || analysis->wait.divided == 0)
        return warnings;
    double unmatched = 0, mismatched = 0, unsure = 0, divided = (double)analysis->wait.divided;
    for (uint32_t id = 0; id < waits->division.site_count; id++) {
        unmatched += analysis->is_cost_in_view[id] ? waits->division.sites[id].unmatched : 0;
        mismatched += analysis->is_cost_in_view[id] ? waits->division.sites[id].mismatched : 0;
    }
    if (mismatched > notable_share * divided) {
        g_ptr_array_add(warnings,
                        g_strdup_printf("Some receives, such as those with a wildcard, were paired "
                                        "with the wrong send. Up to %s of transfer may be waiting.",
                                        format_seconds(mismatched / 1e9).text));
    } else if (has_overtaken_wildcard(profile)) {
        g_ptr_array_add(warnings, g_strdup(OVERTAKEN_WILDCARD_NOTE));
    }
    add_undivided_warnings(warnings, analysis);
    if (unmatched > notable_share * divided) {
        g_ptr_array_add(
            warnings, g_strdup_printf("For %s of the time in MPI, a partner's record is missing, "
                                      "so waits may be too low. A rank was not recorded, or takes "
                                      "messages with thousands of tags out of order.",
                                      format_share(unmatched / divided).text));
    }
    for (uint32_t index = 0; index < waits->division.delay_count; index++) {
        const struct delay *delay = &waits->division.delays[index];
        if (analysis->is_cost_in_view[delay->event->operation->site] &&
            delay->event->host != delay->match->late->host)
            unsure += delay->amount * MIN(1, waits->clock_error / delay->match->wait);
    }
    if (waits->has_lone_host) {
        g_ptr_array_add(warnings,
                        g_strdup("No message or synchronising collective ties some hosts' "
                                 "clocks to the others, so their waits are only as good "
                                 "as the system clocks."));
    } else if (unsure > notable_share * divided) {
        g_ptr_array_add(
            warnings, g_strdup_printf("The hosts' clocks could be aligned only to about %s, which "
                                      "blurs short waits and transfers.",
                                      format_seconds(waits->clock_error / 1e9).text));
    }
    return warnings;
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
