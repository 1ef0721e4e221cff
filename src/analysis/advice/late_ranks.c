/* Code in which MPI ranks are late, so that others wait, though their totals may be balanced. */
#include "analysis/advice/advisor.h"
#include "analysis/parallel/mpi_waits.h"
#include "support/array.h"
#include "support/short_names.h"

enum {
    LEAST_WAIT = 20 * 1000 * 1000
};

/* Of the ranks' time: for all causes together, and for one place. */
static const double least_lost_share = 0.1, least_place_share = 0.02;
/* Of the waiting. Unequal totals that explain so much are all there is to say. */
static const double imbalance_share = 0.8;

/* The causes in one function, over all ranks. */
struct place {
    const struct wait_cause *worst;
    double caused, error;
    uint32_t other_ranks;
};

static bool is_plain_imbalance(const struct advisor *advisor)
{
    const struct advice *advice = advisor->advice;
    for (uint32_t index = 0; index < advice->finding_count; index++) {
        if (g_str_equal(advice->findings[index].kind, "rank-imbalance"))
            return (double)advice->findings[index].cost.amount >=
                   imbalance_share * advisor->mpi->wait.waiting.amount;
    }
    return false;
}

static char *describe_place(const struct advisor *advisor, const struct place *place)
{
    const struct wait_cause *worst = place->worst;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Rank %u", worst->rank);
    if (place->other_ranks > 0)
        g_string_append_printf(text, " and %u other rank%s", place->other_ranks,
                               plural(place->other_ranks));
    g_string_append(text, place->other_ranks > 0 ? " take longer here" : " takes longer here");
    if (worst->callee != NO_ID) {
        g_autofree char *callee =
            bare_function_name(advisor->profile->functions[worst->callee].name);
        g_string_append_printf(text, ", calling %s,", callee);
    }
    g_string_append_printf(text, " and others wait %s for that, first in %s.",
                           format_seconds(place->caused / 1e9).text, worst->call);
    return g_string_free(text, FALSE);
}

static void report(struct advisor *advisor, const struct place *place)
{
    struct finding finding = finding_at(advisor, place->worst->location);
    finding.kind = "late-rank";
    finding.cost.amount = (uint64_t)place->caused;
    finding.thread_time = advisor->mpi->elapsed * advisor->mpi->rank_count;
    finding.title = g_strdup("Ranks wait for one that is late");
    finding.evidence = describe_place(advisor, place);
    finding.remedy = g_strdup(
        "The network is not the cause. Balance the work between each two MPI calls, not only over "
        "the whole step; or let ranks run on, by joining exchanges or ending them later. "
        "sonde mpi --by cause lists all causes.");
    add_finding(advisor, finding);
}

void advise_on_late_ranks(struct advisor *advisor)
{
    const struct mpi_analysis *mpi = advisor->mpi;
    if (!mpi || has_crowded_ranks(advisor) || is_plain_imbalance(advisor))
        return;
    double whole = (double)mpi->elapsed * mpi->rank_count;
    if (mpi->wait.waiting.amount < MAX(least_lost_share * whole, LEAST_WAIT))
        return;
    uint32_t count;
    g_autofree struct wait_cause *causes = mpi_find_causes(mpi, advisor->view, &count);
    g_autofree struct place *places = g_new0(struct place, advisor->profile->function_count + 1);
    struct id_map seen = {0};
    for (const struct wait_cause *cause = causes; cause && cause < causes + count; cause++) {
        uint32_t function = advisor->profile->locations[cause->location].function;
        struct place *place = &places[function];
        if (cause->is_transfer)
            continue;
        place->worst = place->worst ?: cause;
        place->caused += cause->caused;
        place->error = hypot(place->error, cause->error);
        uint32_t known = seen.count;
        if (cause->rank != place->worst->rank && cause->caused > place->worst->caused / 10)
            place->other_ranks +=
                id_map_intern(&seen, id_pair(function, cause->rank), known) == known;
    }
    id_map_deinit(&seen);
    for (uint32_t function = 0; function < advisor->profile->function_count; function++) {
        if (places[function].caused - places[function].error >= least_place_share * whole &&
            places[function].worst)
            report(advisor, &places[function]);
    }
}
