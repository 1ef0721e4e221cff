#include "analysis/waits/causes.h"

#include "analysis/waits/culprits.h"
#include "analysis/waits/gap_contents.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

/* How much longer the late thread spent in one culprit than the waiting one. */
struct excess {
    uint32_t culprit;
    uint32_t frame; /* The heaviest of the culprit's, which gives the line. */
    double amount, variance, heaviest;
    double share; /* Of the gap that is being added. */
};

struct growing_cause {
    struct wait_cause cause;
    struct estimate caused;
    double noise; /* From the samples. */
    double heaviest;
};

struct finder {
    const struct waits *waits;
    const struct view *view;
    const struct culprit *culprits;
    struct gap_contents *contents;
    uint32_t *excess_ids; /* By culprit. */
    struct excess *excesses;
    uint32_t excess_count;
    double unseen; /* How much of the late gaps may be code that no sample hit. */
    struct id_map place_ids, cause_ids;
    struct growing_cause *causes;
    uint32_t cause_count;
};

/* `frame` is NO_ID for unknown code. */
static void charge(struct finder *finder, const struct lateness *lateness, uint32_t frame,
                   double factor, double noise)
{
    const struct profile *profile = finder->view->profile;
    struct culprit culprit =
        frame == NO_ID ? (struct culprit){NO_ID, NO_ID, NO_ID} : finder->culprits[frame];
    uint32_t rank = profile_thread_rank(profile, lateness->thread);
    uint32_t waiting_site = finder->waits->division.groups[lateness->group].site;
    struct wait_cause cause = {.rank = rank == NO_ID ? 0 : rank,
                               .location = frame == NO_ID
                                               ? profile_summary(profile)->unknown_place
                                               : finder->view->frames[culprit.frame].location,
                               .callee = culprit.callee,
                               .call = profile_mpi(profile)->costs[waiting_site].call,
                               .is_transfer = lateness->site != NO_ID};
    uint32_t place =
        id_map_intern(&finder->place_ids, id_pair(cause.rank, culprit.id), finder->place_ids.count);
    uint32_t id = id_map_intern(&finder->cause_ids, id_pair(place, g_quark_from_string(cause.call)),
                                finder->cause_count);
    if (id == finder->cause_count)
        array_append(finder->causes, finder->cause_count, (struct growing_cause){.cause = cause});
    struct growing_cause *growing = &finder->causes[id];
    estimate_add(&growing->caused, &lateness->wait, factor);
    growing->noise += noise;
    if (lateness->wait.amount * factor > growing->heaviest) {
        growing->heaviest = lateness->wait.amount * factor;
        growing->cause = cause;
    }
}

static struct excess *excess_of(struct finder *finder, uint32_t frame)
{
    struct excess fresh = {.culprit = finder->culprits[frame].id, .frame = frame};
    uint32_t *id = &finder->excess_ids[fresh.culprit];
    if (*id == NO_ID)
        *id = array_append(finder->excesses, finder->excess_count, fresh);
    return &finder->excesses[*id];
}

static void add_gap(struct finder *finder, struct gap_term term)
{
    struct gap_content content = gap_content(finder->contents, term.site, term.length_class);
    finder->unseen += MAX(term.amount, 0) / (content.samples + 1);
    const struct gap_part *end = content.parts + content.part_count;
    for (const struct gap_part *part = content.parts; part < end; part++) {
        struct excess *excess = excess_of(finder, part->frame);
        excess->share += part->share;
        if (term.amount * part->share > excess->heaviest) {
            excess->heaviest = term.amount * part->share;
            excess->frame = part->frame;
        }
    }
    for (const struct gap_part *part = content.parts; part < end; part++) {
        struct excess *excess = excess_of(finder, part->frame);
        if (!(excess->share > 0))
            continue;
        /* As if one more sample had hit it and one had missed, so that few are never sure. */
        double share = (excess->share * content.samples + 1) / (content.samples + 2);
        excess->amount += term.amount * excess->share;
        excess->variance += term.amount * term.amount * share * (1 - share) / (content.samples + 1);
        excess->share = 0;
    }
}

static bool stands_out(const struct excess *excess)
{
    return excess->amount > 2 * sqrt(excess->variance);
}

/* Code that both ranks run differs a little by chance. It gets a share only if what stands out
 * clearly fails to explain the wait. */
static void charge_excesses(struct finder *finder, const struct lateness *lateness, double factor)
{
    const struct excess *end = finder->excesses + finder->excess_count;
    double wait = lateness->wait.amount, clear = 0, variance = 0, faint = 0;
    for (const struct excess *each = finder->excesses; each < end; each++) {
        *(stands_out(each) ? &clear : &faint) += MAX(each->amount, 0);
        variance += stands_out(each) ? each->variance : 0;
    }
    bool is_enough = !(faint > 0) || wait - clear <= 2 * sqrt(variance);
    double clear_share = is_enough ? 1 : clear / wait;
    for (const struct excess *each = finder->excesses; each < end; each++) {
        finder->excess_ids[each->culprit] = NO_ID;
        if (!(each->amount > 0) || (is_enough && !stands_out(each)))
            continue;
        double share =
            each->amount * (stands_out(each) ? clear_share / clear : (1 - clear_share) / faint);
        double noise = MIN(2 * sqrt(each->variance), wait);
        if (stands_out(each))
            noise = MIN(noise, (1 - share) * wait + faint + finder->unseen);
        charge(finder, lateness, each->frame, factor * share, factor * noise);
    }
    finder->excess_count = 0;
    finder->unseen = 0;
}

static int compare_terms(const void *left_pointer, const void *right_pointer)
{
    const struct gap_term *left = left_pointer, *right = right_pointer;
    return compare_values(left->lateness, right->lateness)
               ?: compare_values(id_pair(left->site, left->length_class),
                                 id_pair(right->site, right->length_class));
}

static void charge_computing(struct finder *finder, const double *factors)
{
    const struct chains *chains = &finder->waits->chains;
    g_autofree struct gap_term *terms =
        g_memdup2(chains->terms, chains->term_count * sizeof *terms);
    array_sort(terms, chains->term_count, compare_terms);
    for (uint32_t next = 0; next < chains->term_count;) {
        struct gap_term sum = terms[next++];
        for (; next < chains->term_count && compare_terms(&sum, &terms[next]) == 0; next++)
            sum.amount += terms[next].amount;
        const struct lateness *lateness = &chains->latenesses[sum.lateness];
        if (!(factors[lateness->group] > 0))
            continue;
        /* A pool's gaps are those of all its ranks, so they cannot say what delayed one. */
        bool is_known = thread_role(finder->view->profile, lateness->thread) == ROLE_KEPT;
        if (is_known)
            add_gap(finder, sum);
        if (next < chains->term_count && terms[next].lateness == sum.lateness)
            continue;
        if (is_known)
            charge_excesses(finder, lateness, factors[lateness->group]);
        else
            charge(finder, lateness, NO_ID, factors[lateness->group], 0);
    }
}

static void charge_transfers(struct finder *finder, const double *factors)
{
    const struct chains *chains = &finder->waits->chains;
    const struct mpi_cost *costs = profile_mpi(finder->view->profile)->costs;
    for (uint32_t id = 0; id < chains->lateness_count; id++) {
        const struct lateness *lateness = &chains->latenesses[id];
        if (lateness->site != NO_ID && factors[lateness->group] > 0)
            charge(finder, lateness, finder->view->item_frames[costs[lateness->site].node],
                   factors[lateness->group], 0);
    }
}

static int compare_causes(const void *left_pointer, const void *right_pointer)
{
    const struct wait_cause *left = left_pointer, *right = right_pointer;
    return compare_values(right->caused, left->caused)
               ?: compare_values(id_pair(left->rank, left->location),
                                 id_pair(right->rank, right->location));
}

struct wait_cause *find_wait_causes(const struct waits *waits, const struct view *view,
                                    const bool *is_site_wanted, uint32_t *count)
{
    view = view_whole(view);
    g_autofree double *factors = chains_follow(&waits->chains, &waits->division, is_site_wanted);
    g_autofree struct culprit *culprits = find_culprits(view);
    g_autofree uint32_t *excess_ids = id_array_create(view->frame_count);
    OWNED(gap_contents) *contents = gap_contents_create(view);
    struct finder finder = {waits, view, culprits, contents, .excess_ids = excess_ids};
    charge_computing(&finder, factors);
    charge_transfers(&finder, factors);

    struct wait_cause *causes = g_new(struct wait_cause, finder.cause_count + 1);
    for (uint32_t id = 0; id < finder.cause_count; id++) {
        const struct growing_cause *growing = &finder.causes[id];
        causes[id] = growing->cause;
        causes[id].caused = growing->caused.amount;
        causes[id].error = hypot(estimate_error(&growing->caused), growing->noise);
    }
    *count = finder.cause_count;
    qsort(causes, *count, sizeof *causes, compare_causes);
    g_free(finder.excesses);
    g_free(finder.causes);
    id_map_deinit(&finder.place_ids);
    id_map_deinit(&finder.cause_ids);
    return causes;
}
