/* How the wall time of a sampled profile divides, row by row of its costs. */
#pragma once

#include "analysis/view/view.h"

enum {
    LEAST_QUEUE_TIME = 50 * 1000 * 1000 /* That is worth a word. */
};

struct thread_times {
    uint64_t running;
    uint64_t queued;  /* Ready to run, but without a processor. */
    uint64_t blocked; /* Asleep, or waiting for a file or for another thread or process. */
};

static inline uint64_t wall_time(struct thread_times times)
{
    return times.running + times.queued + times.blocked;
}

struct time_metrics {
    uint32_t cpu;
    uint32_t wall;
};

/* Returns false unless the view measures time and the profile has both kinds. */
static inline bool find_time_metrics(const struct view *view, struct time_metrics *metrics)
{
    *metrics = (struct time_metrics){profile_find_metric(view->profile, "cpu"),
                                     profile_find_metric(view->profile, "wall")};
    return view->measure.is_sampled && view->measure.is_time && metrics->cpu != NO_ID &&
           metrics->wall != NO_ID;
}

/* Zero for a row that the view leaves out. */
static inline struct thread_times row_times(const struct view *view, struct time_metrics metrics,
                                            size_t row)
{
    const struct costs *costs = &view->profile->stack_costs;
    if (!view_keeps_row(view, row))
        return (struct thread_times){0};
    uint64_t cpu = costs_value(costs, row, metrics.cpu),
             wall = costs_value(costs, row, metrics.wall);
    if (cpu == 0)
        return (struct thread_times){.blocked = wall};
    return (struct thread_times){.running = cpu, .queued = wall - MIN(wall, cpu)};
}
