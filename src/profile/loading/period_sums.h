/* One thread's sums, apart for each of the profile's threads that its periods go to. Those that
 * the cut leaves out go together, to NO_ID. A zeroed struct is empty. */
#pragma once

#include "base/id_map.h"
#include "support/array.h"

struct period_sum {
    uint32_t thread;
    uint64_t elapsed; /* While the thread was alive. */
    uint64_t wall;    /* That needs no fitting. */
    uint64_t sleep;   /* Its share of the thread's blocked time, */
    uint64_t probed;  /* what probes saw of that, */
    uint64_t blocked; /* and how much is in rows so far. */
    const struct sample_row *last_placed;
    double weight; /* Of its samples. */
    double cpu_squares, wall_squares, event_squares;
};

struct period_sums {
    struct period_sum *sums;
    uint32_t count;
    struct id_map index; /* Of all but the first, which is mostly the only one. */
};

static inline struct period_sum *period_sum_of(struct period_sums *sums, uint32_t thread)
{
    uint32_t index = sums->count == 0 || sums->sums[0].thread == thread
                         ? 0
                         : id_map_intern(&sums->index, thread, sums->count);
    if (index == sums->count)
        array_append(sums->sums, sums->count, (struct period_sum){.thread = thread});
    return &sums->sums[index];
}

static inline void period_sums_deinit(struct period_sums *sums)
{
    g_free(sums->sums);
    id_map_deinit(&sums->index);
}

/* Hands out `total` in parts that add up to it exactly. */
struct portions {
    uint64_t total, given;
    double owed;
};

static inline uint64_t take_portion(struct portions *portions, double amount)
{
    uint64_t before = portions->given;
    portions->owed += amount;
    portions->given = portions->owed + 0.5 < (double)portions->total
                          ? (uint64_t)(portions->owed + 0.5)
                          : portions->total;
    return portions->given - before;
}
