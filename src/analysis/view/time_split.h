/* How the time of a sampled program's threads divides, whether they ran or not. Threads and
 * processes that only wait for the others, as a job script does, are left out. */
#pragma once

#include "analysis/view/view.h"

enum time_use {
    TIME_COMPUTING,
    TIME_MPI,
    TIME_OPENMP_WAITING,
    TIME_OPENMP_OVERHEAD,
    TIME_FILES,
    TIME_BLOCKED,
    TIME_QUEUED,          /* Ready to compute, but without a processor. */
    TIME_UNPLACED_KERNEL, /* These two have no stack, so they may be any of the above. */
    TIME_UNPLACED_BLOCKING,
    TIME_USE_COUNT,
};

struct time_split {
    uint64_t times[TIME_USE_COUNT]; /* Nanoseconds, summed over the threads. */
    uint64_t total;                 /* 0 if the view has no times. */
};

struct time_split split_time(const struct view *view);

/* An enum time_use for each frame, by its stack alone; a later value for waiting in a join. */
uint8_t *time_uses_by_frame(const struct view *view);

const char *time_use_name(enum time_use use);

/* "computing 71%, MPI 20%, files 9%"; NULL without times. */
char *describe_time_split(const struct time_split *split);
