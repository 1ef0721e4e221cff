/* A process with more busy threads than processors, which therefore take turns. */
#include "analysis/advice/regions.h"
#include "analysis/view/thread_times.h"

static const double least_queued_share = 0.2;

struct process_sum {
    uint32_t busy_threads;
    uint64_t running;
    uint64_t queued;
};

/* A busy thread wants a processor for most of its process's life. */
static struct process_sum *sum_busy_threads(const struct view *view, struct time_metrics metrics)
{
    const struct profile *profile = view->profile;
    g_autofree struct thread_times *threads =
        g_new0(struct thread_times, profile->thread_count + 1);
    for (size_t row = 0; row < profile->stack_costs.count; row++) {
        struct thread_times times = row_times(view, metrics, row);
        threads[profile->stack_costs.threads[row]].running += times.running;
        threads[profile->stack_costs.threads[row]].queued += times.queued;
    }
    struct process_sum *sums = g_new0(struct process_sum, profile->process_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        uint32_t process = profile->threads[id].process;
        if (2 * (threads[id].running + threads[id].queued) <= profile->processes[process].elapsed)
            continue;
        sums[process].busy_threads++;
        sums[process].running += threads[id].running;
        sums[process].queued += threads[id].queued;
    }
    return sums;
}

static void add_oversubscription(struct advisor *advisor, struct finding finding, uint32_t threads,
                                 uint32_t processors)
{
    finding.kind = "oversubscription";
    finding.title = g_strdup("More threads than processors");
    finding.remedy =
        g_strdup_printf("Set OMP_NUM_THREADS=%u (a threaded BLAS counts too), or give each process "
                        "more processors: "
                        "srun --cpus-per-task=%u, or Open MPI's mpirun --map-by slot:PE=%u.",
                        processors, threads, threads);
    add_finding(advisor, finding);
}

/* The threads of too large a team sleep at its barriers rather than queue, so few look busy. */
static void advise_on_large_teams(struct advisor *advisor)
{
    const struct openmp_analysis *openmp = advisor->openmp;
    if (!openmp || openmp->processors == 0 || openmp->threads <= openmp->processors)
        return;
    uint64_t lost = 0;
    for (uint32_t index = 0; index < openmp->region_count; index++) {
        if (is_crowded(openmp, &openmp->regions[index]))
            lost += openmp->regions[index].potential_gain;
    }
    if ((double)lost < least_queued_share * (double)openmp->elapsed ||
        !is_worth_parallel_advice(advisor, lost))
        return;
    struct finding finding = finding_in_region(advisor, NULL, lost, openmp->threads);
    finding.evidence = g_strdup_printf(
        "A team of %u threads shares %u processor%s, and each waits %s for the others.",
        openmp->threads, openmp->processors, plural(openmp->processors),
        format_nanoseconds(lost).text);
    add_oversubscription(advisor, finding, openmp->threads, openmp->processors);
}

void advise_on_oversubscription(struct advisor *advisor)
{
    const struct profile *profile = advisor->profile;
    struct time_metrics metrics;
    if (!find_time_metrics(advisor->view, &metrics))
        return;
    g_autofree struct process_sum *sums = sum_busy_threads(advisor->view, metrics);
    uint64_t queued = 0, wanted = 0;
    uint32_t worst = NO_ID;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        uint32_t processors = profile->processes[id].processors;
        wanted += sums[id].running + sums[id].queued;
        if (processors == 0 || sums[id].busy_threads <= processors)
            continue;
        queued += sums[id].queued;
        worst = worst == NO_ID || sums[id].queued > sums[worst].queued ? id : worst;
    }
    if (queued < LEAST_QUEUE_TIME || (double)queued < least_queued_share * (double)wanted) {
        advise_on_large_teams(advisor);
        return;
    }
    uint32_t processors = profile->processes[worst].processors;
    struct finding finding = whole_run_finding;
    finding.cost.amount = queued;
    finding.share = (double)queued / (double)wanted;
    finding.evidence = g_strdup_printf(
        "%u busy threads share %u processor%s, and have waited %s in all for their turn.",
        sums[worst].busy_threads, processors, plural(processors), format_nanoseconds(queued).text);
    add_oversubscription(advisor, finding, sums[worst].busy_threads, processors);
}
