#include "analysis/scaling/run_parts.h"

#include "analysis/parallel/mpi.h"
#include "analysis/parallel/openmp.h"
#include "analysis/view/own_code.h"
#include "analysis/view/own_frames.h"
#include "analysis/view/quality.h"
#include "analysis/view/regions.h"
#include "analysis/view/thread_times.h"
#include "analysis/view/time_split.h"
#include "profile/busiest.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"

/* Of the busiest thread's processor time, for another to count as a worker. */
static const double worker_share = 0.1;
/* A function is the lead's alone if the other ranks spend less than this of its time there. */
static const double lone_share = 0.1;

struct thread_sums {
    uint64_t running, outside_mpi;
};

/* Of one function in the lead. */
struct lead_times {
    double work, waits;
    double main, team; /* If it is a region's body: the main thread's time in it, and everyone's. */
};

struct division {
    const struct view *view;
    const struct profile *profile;
    const char *program;
    struct time_metrics metrics;
    struct mpi_analysis *mpi; /* NULL without MPI; so is the next without OpenMP. */
    struct openmp_analysis *openmp;
    uint32_t main;       /* The lead's thread that calls MPI and forks regions. */
    uint32_t *functions; /* By frame: the own function that pays for it. */
    uint8_t *uses;       /* By frame, like the next. */
    uint32_t *regions;
    double *in_regions;         /* By frame, in the lead. */
    struct lead_times *of_lead; /* By function. */
    struct run_parts run;
};

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static bool is_waiting(enum time_use use)
{
    return use == TIME_MPI || use == TIME_OPENMP_WAITING || use == TIME_OPENMP_OVERHEAD;
}

static bool may_lead(const struct division *division, const struct process *process)
{
    if (division->mpi && process->rank != NO_ID)
        return process->rank == division->mpi->busiest_rank;
    return g_strcmp0(process->executable, division->program) == 0;
}

static struct thread_sums *sum_threads(const struct division *division)
{
    const struct view *view = division->view;
    struct thread_sums *sums = g_new0(struct thread_sums, view->profile->thread_count + 1);
    for (size_t row = 0; row < view->costs->count; row++) {
        struct thread_sums *sum = &sums[view->costs->threads[row]];
        struct thread_times times = row_times(view, division->metrics, row);
        sum->running += times.running;
        sum->outside_mpi +=
            division->uses[view_row_frame(view, row)] == TIME_MPI ? 0 : wall_time(times);
    }
    return sums;
}

/* Returns how much longer it computes than the mean rank, by samples. */
static double find_lead(struct division *division, const struct thread_sums *sums)
{
    const struct profile *profile = division->profile;
    g_autofree double *useful = g_new0(double, profile->process_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        /* A rank's wrapper script lasts longer than its program. */
        const struct thread *thread = &profile->threads[id];
        if (thread->number == 0 &&
            profile->processes[thread->process].executable == division->program)
            useful[thread->process] += seconds(sums[id].outside_mpi);
    }
    double most = -1, sum = 0;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        sum += useful[id];
        if (process_role(profile, id) == ROLE_KEPT && may_lead(division, &profile->processes[id]) &&
            useful[id] > most) {
            most = useful[id];
            division->run.lead = id;
        }
    }
    return MAX(most - sum / division->run.ranks, 0);
}

static void count_threads(struct division *division, const struct thread_sums *sums)
{
    const struct profile *profile = division->profile;
    uint64_t most = 0;
    for (uint32_t id = profile->thread_count; id-- > 0;) {
        if (profile->threads[id].process == division->run.lead) {
            most = MAX(most, sums[id].running);
            division->main = id;
        }
    }
    uint32_t workers = 0;
    for (uint32_t id = 0; id < profile->thread_count; id++)
        workers += profile->threads[id].process == division->run.lead &&
                   (double)sums[id].running > worker_share * (double)most;
    /* Threads that follow one another are no more workers than run at once. */
    const struct process *process = &profile->processes[division->run.lead];
    workers = MIN(workers, MAX(process->processors, 1));
    division->run.has_other_threads = !division->openmp && workers > 1;
    division->run.threads = division->openmp ? division->openmp->threads : MAX(workers, 1);
}

static void add_elapsed(struct division *division, uint32_t thread, uint32_t frame,
                        struct thread_times times)
{
    double *elapsed = &division->run.functions[division->functions[frame]].elapsed;
    double wall = seconds(wall_time(times));
    uint32_t region = division->regions[frame];
    if (division->run.has_other_threads) {
        *elapsed += seconds(times.running + times.queued) / division->run.threads;
    } else if (region != NO_ID) {
        division->in_regions[frame] += wall;
        division->of_lead[region].team += wall;
        division->of_lead[region].main += thread == division->main ? wall : 0;
    } else if (thread == division->main) {
        *elapsed += wall;
    }
}

static void add_work(struct division *division, uint32_t id, uint32_t frame,
                     struct thread_times times)
{
    struct run_parts *run = &division->run;
    const struct thread *thread = &division->profile->threads[id];
    uint32_t function = division->functions[frame];
    if (is_waiting(division->uses[frame])) {
        division->of_lead[function].waits += id == division->main ? seconds(wall_time(times)) : 0;
    } else if (thread->process == run->lead ||
               division->profile->processes[thread->process].executable == division->program) {
        /* Other threads, such as a library's, sleep for want of work. */
        bool is_worker = thread->number == 0 || division->regions[frame] != NO_ID;
        /* With its queueing, work on too few processors would seem to be repeated. */
        double work = seconds(times.running + (is_worker ? times.blocked : 0));
        run->functions[function].work += work / worker_count(run);
        if (division->openmp && run->threads > 1 && division->regions[frame] == NO_ID)
            run->functions[function].serial += work / worker_count(run);
        division->of_lead[function].work += thread->process == run->lead ? work / run->threads : 0;
    }
}

static void time_functions(struct division *division)
{
    const struct view *view = division->view;
    for (size_t row = 0; row < view->costs->count; row++) {
        uint32_t thread = view->costs->threads[row], frame = view_row_frame(view, row);
        struct thread_times times = row_times(view, division->metrics, row);
        if (view->profile->threads[thread].process == division->run.lead)
            add_elapsed(division, thread, frame, times);
        add_work(division, thread, frame, times);
    }
    /* In a region, the whole team's samples share out the time that the main thread spent there. */
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        if (!(division->in_regions[frame] > 0))
            continue;
        const struct lead_times *region = &division->of_lead[division->regions[frame]];
        division->run.functions[division->functions[frame]].elapsed +=
            division->in_regions[frame] * region->main / region->team;
    }
}

/* Returns what the other ranks lose while the lead runs functions that they do not. */
static double mark_lone_functions(struct division *division)
{
    struct run_parts *run = &division->run;
    double lone = 0;
    for (uint32_t id = 0; run->ranks > 1 && id < division->profile->function_count; id++) {
        const struct lead_times *lead = &division->of_lead[id];
        double of_others = (run->functions[id].work * run->ranks - lead->work) / (run->ranks - 1);
        if (of_others >= lone_share * lead->work)
            continue;
        run->functions[id].serial = run->functions[id].work;
        lone += MAX(run->functions[id].elapsed - lead->waits, 0) * (1 - 1.0 / run->ranks);
    }
    return lone;
}

static void add_excess(struct run_parts *run, double excess, double lone)
{
    run->parts[LOSS_SERIAL] += MIN(lone, excess);
    run->parts[LOSS_IMBALANCE] += excess - MIN(lone, excess);
}

static void add_mpi(struct division *division, double lone)
{
    const struct mpi_analysis *mpi = division->mpi;
    const struct profile *profile = division->profile;
    struct run_parts *run = &division->run;
    double mean = 0, most = 0;
    for (const struct mpi_rank *rank = mpi->ranks; rank < mpi->ranks + mpi->rank_count; rank++) {
        mean += seconds(rank->useful) / mpi->rank_count;
        if (rank->rank == mpi->busiest_rank) {
            most = seconds(rank->useful);
            /* Even the lead waits, where the ranks take turns at being late. */
            double waiting = MIN(rank->wait.waiting.amount / 1e9, seconds(rank->in_mpi));
            run->parts[LOSS_IMBALANCE] += waiting;
            run->parts[LOSS_MPI] += seconds(rank->in_mpi) - waiting;
        }
    }
    add_excess(run, most - mean, lone);
    for (const struct mpi_site *site = mpi->sites; site < mpi->sites + mpi->site_count; site++)
        run->collectives += site->kind == MPI_KIND_COLLECTIVE ? site->calls : 0;
    run->collectives /= mpi->rank_count;
    if (division->view->in_focus)
        return;
    /* Launching the ranks is MPI's cost too. */
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    run->parts[LOSS_MPI] +=
        spans[division->run.lead] ? seconds(spans[division->run.lead]->in_setup) : 0;
    run->parts[LOSS_MPI] +=
        MAX(run->elapsed - seconds(profile->processes[division->run.lead].elapsed), 0);
}

static void add_openmp(struct division *division)
{
    const struct openmp_analysis *openmp = division->openmp;
    struct run_parts *run = &division->run;
    double serial = seconds(openmp->serial - MIN(openmp->serial, openmp->serial_in_mpi));
    run->parts[LOSS_SERIAL] += serial * (1 - 1.0 / run->threads);
    bool has_nested = false;
    uint64_t longest = 0;
    for (uint32_t index = 0; index < openmp->region_count; index++)
        has_nested |= openmp->regions[index].is_nested;
    for (uint32_t index = 0; index < openmp->region_count; index++) {
        const struct openmp_region *region = &openmp->regions[index];
        if (region->is_nested)
            continue;
        double work = seconds(region->elapsed - MIN(region->elapsed, region->potential_gain));
        /* A small team leaves threads idle, and a lock lets one work at a time. */
        run->parts[LOSS_SERIAL] +=
            has_nested ? 0 : work * (1 - (double)region->threads / run->threads);
        run->parts[LOSS_SERIAL] += seconds(region->lock_wait);
        run->parts[LOSS_IMBALANCE] += seconds(region->imbalance);
        run->parts[LOSS_OPENMP] += seconds(region->overhead);
        run->functions[region->body].instances += region->instances / openmp->ranks;
        if (region->elapsed > longest) {
            longest = region->elapsed;
            run->main_region = region->body;
        }
    }
}

/* Time without a stack stays with its marker, as it may be anybody's. */
static uint32_t *paying_functions(const struct view *view)
{
    const struct profile *profile = view->profile;
    uint32_t outside = outside_own_function(profile);
    uint32_t *functions = view_own_frames(view);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        bool lacks_stack =
            frame->parent == NO_ID && profile->functions[frame->function].flags & FUNCTION_MARKER;
        functions[id] = functions[id] != NO_ID ? view->frames[functions[id]].function
                        : lacks_stack          ? frame->function
                                               : outside;
    }
    return functions;
}

struct run_parts divide_run(const struct view *view)
{
    view = view_whole(view);
    OWNED(mpi_analysis) *mpi = mpi_analyse(view);
    OWNED(openmp_analysis) *openmp = openmp_analyse(view);
    g_autofree uint32_t *functions = paying_functions(view);
    g_autofree uint8_t *uses = time_uses_by_frame(view);
    g_autofree uint32_t *regions = view_frame_regions(view);
    g_autofree double *in_regions = g_new0(double, view->frame_count + 1);
    g_autofree struct lead_times *of_lead =
        g_new0(struct lead_times, view->profile->function_count + 1);
    struct run_facts facts = gather_run_facts(view->profile);
    struct division division = {
        .view = view,
        .profile = view->profile,
        .program = main_executable(view->profile),
        .mpi = mpi,
        .openmp = openmp,
        .functions = functions,
        .uses = uses,
        .regions = regions,
        .in_regions = in_regions,
        .of_lead = of_lead,
        .run = {.ranks = mpi ? mpi->rank_count : MAX(facts.ranks, 1),
                .main_region = NO_ID,
                .functions = g_new0(struct function_times, view->profile->function_count + 1)}};
    struct run_parts *run = &division.run;
    find_time_metrics(view, &division.metrics);
    g_autofree struct thread_sums *sums = sum_threads(&division);
    double excess = find_lead(&division, sums);
    count_threads(&division, sums);
    time_functions(&division);
    double lone = mark_lone_functions(&division), placed = 0;
    for (uint32_t id = 0; id < view->profile->function_count; id++)
        placed += run->functions[id].elapsed;
    run->elapsed = view->in_focus ? placed : seconds(facts.elapsed);
    if (mpi)
        add_mpi(&division, lone);
    else if (run->ranks > 1)
        add_excess(run, excess, lone);
    if (openmp)
        add_openmp(&division);
    if (run->has_other_threads)
        run->parts[LOSS_IMBALANCE] += MAX(
            MIN(run->elapsed, seconds(view->profile->processes[run->lead].elapsed)) - placed, 0);
    run->parts[LOSS_SLOWER] = run->elapsed;
    for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
        run->parts[LOSS_SLOWER] -= cause == LOSS_SLOWER ? 0 : run->parts[cause];
    return *run;
}
