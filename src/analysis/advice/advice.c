#include "analysis/advice/advice.h"

#include "analysis/advice/ranking.h"
#include "analysis/parallel/mpi.h"
#include "analysis/parallel/openmp.h"
#include "analysis/view/layers.h"
#include "analysis/view/own_code.h"
#include "support/array.h"
#include "symbols/routines.h"

/* A rule may keep quiet about a place for which an earlier one has the better remedy. */
static const struct {
    void (*advise)(struct advisor *advisor);
    unsigned subjects;
} rules[] = {
    {advise_on_unoptimised_code, TIME | WORK | REBUILDS},
    {advise_on_reference_blas, TIME | WORK},
    {advise_on_constant_powers, TIME | WORK | REBUILDS},
    {advise_on_scalar_maths, TIME | WORK | REBUILDS},
    {advise_on_page_faults, TIME | FAULTS},
    {advise_on_array_temporaries, TIME | WORK | REBUILDS},
    {advise_on_allocation, TIME | WORK | REBUILDS},
    {advise_on_formatted_io, TIME | WORK | REBUILDS},
    {advise_on_loops, TIME | WORK | MISSES | REBUILDS},

    {advise_on_oversubscription, TIME},
    {advise_on_serial_share, TIME},
    {advise_on_short_regions, TIME},
    {advise_on_region_imbalance, TIME},
    {advise_on_lock_contention, TIME},
    {advise_on_mutex_contention, TIME},

    {advise_on_hangs, TIME},
    {advise_on_rank_imbalance, TIME},
    {advise_on_late_ranks, TIME},
    {advise_on_tiny_messages, TIME},

    {advise_on_small_io, TIME},
    {advise_on_blocked_time, TIME},
    {advise_on_kernel_time, TIME},
    {advise_on_heap, ANY},
};

static enum subject subject_of(const struct measure *measure)
{
    static const char *const work[] = {"Ir", "CEst", "cycles", "ref-cycles", "instructions", NULL};
    static const char *const misses[] = {"D1mr",
                                         "D1mw",
                                         "DLmr",
                                         "DLmw",
                                         "L1m",
                                         "LLm",
                                         "cache-misses",
                                         "L1-dcache-load-misses",
                                         "LLC-load-misses",
                                         "dTLB-load-misses",
                                         NULL};
    static const char *const faults[] = {"page-faults", "minor-faults", NULL};
    return measure->is_time                         ? TIME
           : g_strv_contains(work, measure->name)   ? WORK
           : g_strv_contains(misses, measure->name) ? MISSES
           : g_strv_contains(faults, measure->name) ? FAULTS
                                                    : OTHER;
}

static const double least_hot_share = 0.01;
static const double least_notable_share = 1e-4;

static void sum_holders(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    advisor->holder_costs = g_new0(struct cost, advisor->profile->function_count + 1);
    advisor->holder_locations = id_array_create(advisor->profile->function_count);
    g_autofree uint64_t *highest = g_new0(uint64_t, advisor->profile->function_count + 1);
    for (const struct frame *frame = view->frames; frame < view->frames + view->frame_count;
         frame++) {
        uint32_t holder = profile_real_function(advisor->profile, frame->location);
        cost_add(&advisor->holder_costs[holder], frame->self);
        if (frame->self.amount > highest[holder]) {
            highest[holder] = frame->self.amount;
            advisor->holder_locations[holder] = frame->location;
        }
    }
}

static bool *find_notable_functions(const struct view *view)
{
    g_autofree uint64_t *amounts = g_new0(uint64_t, view->profile->function_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++)
        amounts[view->frames[id].function] += view->frames[id].inclusive.amount;
    bool *is_notable = g_new(bool, view->profile->function_count + 1);
    for (uint32_t id = 0; id < view->profile->function_count; id++)
        is_notable[id] = (double)amounts[id] > least_notable_share * (double)view->total.amount;
    return is_notable;
}

/* By function. In a counted profile, only its own cost and that of the maths routines that it calls
 * can be due to its loops; the count of any other call already says whether it is repeated. */
static bool *find_hot_holders(const struct advisor *advisor, uint64_t least)
{
    const struct view *view = advisor->view;
    const struct profile *profile = advisor->profile;
    g_autofree uint64_t *maths = g_new0(uint64_t, profile->function_count + 1);
    g_autofree bool *is_maths = g_new(bool, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->function_count; id++)
        is_maths[id] = advisor->is_notable[id] && is_maths_routine(profile->functions[id].name);
    for (uint32_t id = 0; view->frame_calls && id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (is_maths[frame->function] && frame->parent != NO_ID && !view_frame_is_inlined(view, id))
            maths[profile_real_function(profile, view->frames[frame->parent].location)] +=
                frame->inclusive.amount;
    }
    bool *is_hot = g_new(bool, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->function_count; id++)
        is_hot[id] = (advisor->holder_costs[id].amount > least || maths[id] > least) &&
                     is_application_module(profile, profile->functions[id].module);
    return is_hot;
}

/* The summary of every run waits for this, so only code that could matter is decoded. */
static void find_hot_loops(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    const struct profile *profile = advisor->profile;
    g_autofree bool *is_hot = g_new0(bool, profile->location_count + 1);
    uint64_t least = (uint64_t)(least_hot_share * (double)view->total.amount);
    g_autofree bool *is_hot_holder = find_hot_holders(advisor, least);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        is_hot[frame->location] |=
            is_hot_holder[profile_real_function(profile, frame->location)] ||
            (view->measure.is_sampled && frame->inclusive.amount > least &&
             is_application_module(profile, view_location(view, id)->module));
    }
    /* Then a loop's cost is whole, though only one call in it is hot. */
    for (uint32_t id = 0; id < profile->location_count; id++)
        is_hot_holder[profile_real_function(profile, id)] |= is_hot[id];
    for (uint32_t id = 0; id < profile->location_count; id++)
        is_hot[id] = is_hot_holder[profile_real_function(profile, id)];
    advisor->advice->hot = advisor->hot = hot_loops_create(view, is_hot);
}

static void advisor_deinit(struct advisor *advisor)
{
    g_free(advisor->holder_costs);
    g_free(advisor->holder_locations);
    g_free(advisor->is_notable);
    g_free(advisor->has_better_remedy);
}

struct advice *advice_create(const struct view *view, const struct roofline *roofline)
{
    view = view_whole(view);
    struct advice *advice = g_new0(struct advice, 1);
    advice->whole = view->total.amount;
    OWNED(openmp_analysis) *openmp = view->measure.is_time ? openmp_analyse(view) : NULL;
    OWNED(mpi_analysis) *mpi = view->measure.is_time ? mpi_analyse(view) : NULL;
    struct advisor advisor = {view,
                              view->profile,
                              gather_run_facts(view->profile),
                              find_crowding(view),
                              advice,
                              subject_of(&view->measure),
                              .roofline = roofline,
                              .openmp = openmp,
                              .mpi = mpi};
    advisor.has_better_remedy = g_new0(bool, view->profile->function_count + 1);
    advisor.is_notable = find_notable_functions(view);
    sum_holders(&advisor);
    find_hot_loops(&advisor);
    for (size_t rule = 0; rule < G_N_ELEMENTS(rules); rule++) {
        if (rules[rule].subjects & advisor.subject &&
            !(rules[rule].subjects & REBUILDS && is_program_installed(view->profile)))
            rules[rule].advise(&advisor);
    }
    rank_findings(&advisor);
    if (advice->finding_count == 0)
        advice->next_step = describe_next_step(&advisor);
    advisor_deinit(&advisor);
    return advice;
}

void advice_destroy(struct advice *advice)
{
    for (uint32_t index = 0; index < advice->finding_count; index++)
        finding_deinit(&advice->findings[index]);
    g_free(advice->findings);
    g_free(advice->groups);
    hot_loops_destroy(advice->hot);
    g_free(advice->next_step);
    g_free(advice);
}
