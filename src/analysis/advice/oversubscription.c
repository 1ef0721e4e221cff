/* A process with more busy threads than processors, which therefore take turns. */
#include "analysis/advice/advisor.h"
#include "analysis/advice/thread_times.h"

enum {
    LEAST_QUEUE_TIME = 50 * 1000 * 1000
};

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
    if (queued < LEAST_QUEUE_TIME || (double)queued < least_queued_share * (double)wanted)
        return;
    uint32_t processors = profile->processes[worst].processors;
    struct finding finding = whole_run_finding;
    finding.kind = "oversubscription";
    finding.cost.amount = queued;
    finding.share = (double)queued / (double)wanted;
    finding.title = g_strdup("More threads than processors");
    finding.evidence = g_strdup_printf(
        "%u busy threads share %u processor%s, and have waited %s in all for their turn.",
        sums[worst].busy_threads, processors, plural(processors), format_nanoseconds(queued).text);
    finding.remedy =
        g_strdup_printf("Set OMP_NUM_THREADS=%u (a threaded BLAS counts too), or give each process "
                        "more processors: "
                        "srun --cpus-per-task=%u, or Open MPI's mpirun --map-by slot:PE=%u.",
                        processors, sums[worst].busy_threads, sums[worst].busy_threads);
    add_finding(advisor, finding);
}
