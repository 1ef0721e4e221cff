#include "analysis/view/crowding.h"

#include <string.h>

#include "analysis/view/thread_times.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_openmp.h"
#include "support/array.h"
#include "support/units.h"

static const double least_queued_share = 0.15;

/* What a process asks of its processors. */
struct demand {
    const struct process *process;
    uint32_t threads;
    bool has_teams;
    uint64_t queued; /* In the view. */
    bool is_shared;  /* It is the main process of a rank, and its processors are known. */
};

/* The mean number of threads while in regions, so that one brief, large team does not count. */
static void add_teams(struct demand *demands, const struct profile *profile)
{
    const struct openmp_data *openmp = profile_openmp(profile);
    g_autofree double *worker_time = g_new0(double, profile->process_count + 1);
    for (uint32_t index = 0; index < openmp->site_count; index++) {
        const struct openmp_site *site = &openmp->sites[index];
        if (site->amounts.threads > 1)
            worker_time[site->process] +=
                (double)site->amounts.elapsed * (double)(site->amounts.threads - 1);
    }
    for (uint32_t index = 0; index < openmp->process_count; index++) {
        const struct openmp_process *each = &openmp->processes[index];
        double workers = worker_time[each->process] / (double)MAX(each->parallel, 1);
        uint32_t threads = 1 + (uint32_t)MIN(workers + 0.75, UINT16_MAX);
        demands[each->process].threads = MAX(demands[each->process].threads, threads);
        demands[each->process].has_teams = threads > 1;
    }
}

/* Their time is in the pools' rows, which do not say whose it is. */
static void add_summed_threads(struct demand *demands, uint64_t *wanted, const struct view *view,
                               struct time_metrics metrics)
{
    const struct costs *totals = &profile_summary(view->profile)->totals;
    for (size_t row = 0; row < totals->count; row++) {
        uint32_t thread = totals->threads[row];
        uint64_t cpu = costs_value(totals, row, metrics.cpu);
        uint64_t wall = cpu > 0 ? costs_value(totals, row, metrics.wall) : 0;
        wanted[thread] += wall;
        if (view->threads[thread] && !view->in_focus)
            demands[view->profile->threads[thread].process].queued += wall - MIN(wall, cpu);
    }
}

/* A thread counts if it is in a team, or wants a processor for most of its process's life. All
 * threads take processors, whichever of them the view shows. */
static struct demand *find_demands(const struct view *view, struct time_metrics metrics,
                                   struct crowding *crowding)
{
    const struct profile *profile = view->profile;
    const struct costs *costs = &profile->stack_costs;
    struct demand *demands = g_new0(struct demand, profile->process_count + 1);
    g_autofree uint64_t *wanted = g_new0(uint64_t, profile->thread_count + 1);
    for (size_t row = 0; row < costs->count; row++) {
        struct thread_times times = row_times(view, metrics, row);
        crowding->wanted += times.running + times.queued;
        crowding->queued += times.queued;
        demands[profile->threads[costs->threads[row]].process].queued += times.queued;
        if (costs_value(costs, row, metrics.cpu) > 0)
            wanted[profile->threads[costs->threads[row]].whole] +=
                costs_value(costs, row, metrics.wall);
    }
    if (profile_summary(profile))
        add_summed_threads(demands, wanted, view, metrics);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        wanted[profile->threads[id].whole] += profile->threads[id].queued_after_sleeps;
    for (uint32_t id = 0; id < profile->process_count; id++)
        demands[id].process = &profile->processes[id];
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        struct demand *demand = &demands[profile->threads[id].process];
        uint64_t queued = profile->threads[id].queued_after_sleeps;
        demand->threads += 2 * wanted[id] > demand->process->elapsed;
        /* It has no stack, so a focus cannot keep its part. */
        if (view->threads[id] && view->total.amount == view->unfocused_total.amount) {
            crowding->wanted += queued;
            crowding->queued += queued;
            demand->queued += queued;
        }
    }
    if (profile_openmp(profile))
        add_teams(demands, profile);
    return demands;
}

/* Only ranks are known to run side by side, and a rank's helpers come and go. */
static void mark_main_processes(struct demand *demands, uint32_t count)
{
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    for (struct demand *demand = demands; demand < demands + count; demand++) {
        if (demand->process->rank == NO_ID || !demand->process->allowed_processors)
            continue;
        void *rank = GUINT_TO_POINTER(demand->process->rank);
        struct demand *rival = g_hash_table_lookup(by_rank, rank);
        if (rival &&
            rival->threads * rival->process->elapsed >= demand->threads * demand->process->elapsed)
            continue;
        if (rival)
            rival->is_shared = false;
        demand->is_shared = true;
        g_hash_table_insert(by_rank, rank, demand);
    }
}

/* Those that may share processors come together, each after all that it may contain. */
static int compare_demands(const void *left, const void *right)
{
    const struct demand *first = left, *second = right;
    return compare_values(second->is_shared, first->is_shared)
               ?: g_strcmp0(first->process->host, second->process->host)
               ?: compare_values(first->process->processors, second->process->processors);
}

static bool is_confined_to(const struct process *inner, const struct process *outer)
{
    const char *own = inner->allowed_processors, *others = outer->allowed_processors;
    if (inner == outer || inner->processors >= outer->processors)
        return own == others;
    size_t length = strlen(others);
    for (const char *one = own; (one = strchr(one, '1')); one++) {
        if ((size_t)(one - own) >= length || others[one - own] != '1')
            return false;
    }
    return true;
}

/* The crowd of a process is all threads that can run nowhere but on its processors. */
static void find_crowds(struct crowding *crowding, struct demand *neighbours, uint32_t count)
{
    for (const struct demand *outer = neighbours; outer < neighbours + count; outer++) {
        struct crowd crowd = {.processors = outer->process->processors};
        for (const struct demand *inner = neighbours; inner < neighbours + count; inner++) {
            if (is_confined_to(inner->process, outer->process)) {
                crowd.threads += inner->threads;
                crowd.processes += inner->threads > 0;
                crowd.has_teams |= inner->has_teams;
            }
        }
        if (crowd.processors == 0 || crowd.threads <= crowd.processors)
            continue;
        for (struct demand *inner = neighbours; inner < neighbours + count; inner++) {
            if (is_confined_to(inner->process, outer->process)) {
                crowding->queued_in_crowds += inner->queued;
                inner->queued = 0;
            }
        }
        if ((uint64_t)crowd.threads * crowding->worst.processors >=
            (uint64_t)crowding->worst.threads * crowd.processors)
            crowding->worst = crowd;
    }
}

struct crowding find_crowding(const struct view *view)
{
    struct crowding crowding = {0};
    struct time_metrics metrics;
    if (!find_time_metrics(view, &metrics))
        return crowding;
    uint32_t count = view->profile->process_count;
    g_autofree struct demand *demands = find_demands(view, metrics, &crowding);
    mark_main_processes(demands, count);
    array_sort(demands, count, compare_demands);
    for (uint32_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && demands[end].is_shared &&
               demands[end].process->host == demands[first].process->host)
            end++;
        find_crowds(&crowding, demands + first, end - first);
    }
    return crowding;
}

char *describe_crowd(struct crowd crowd)
{
    if (crowd.processes < 2)
        return g_strdup_printf("%u threads", crowd.threads);
    if (crowd.threads == crowd.processes)
        return g_strdup_printf("%u ranks", crowd.processes);
    return g_strdup_printf("%u threads of %u ranks", crowd.threads, crowd.processes);
}

char *crowding_warning(const struct view *view)
{
    struct crowding crowding = find_crowding(view);
    struct crowd crowd = crowding.worst;
    double share = (double)crowding.queued / (double)MAX(crowding.wanted, 1);
    bool is_notable = crowding.queued >= LEAST_QUEUE_TIME && share >= least_queued_share;
    g_autofree char *who = describe_crowd(crowd);
    if (is_notable && crowd.threads > 0)
        return g_strdup_printf(
            "%s took turns on %u processor%s, and queued for %s of the time that "
            "they could run. That stretches elapsed times and waits; check "
            "OMP_NUM_THREADS and the job's binding.",
            who, crowd.processors, plural(crowd.processors), format_share(share).text);
    if (is_notable)
        return g_strdup_printf("Threads queued for a processor for %s of the time that they could "
                               "run, which stretches elapsed times and waits. The machine was "
                               "busy, or they shared cores.",
                               format_share(share).text);
    if (crowd.has_teams)
        return g_strdup_printf("%s took turns on %u processor%s, which makes them wait whatever "
                               "their work. Check OMP_NUM_THREADS and the job's binding.",
                               who, crowd.processors, plural(crowd.processors));
    return NULL;
}
