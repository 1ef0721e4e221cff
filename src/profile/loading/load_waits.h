/* The MPI operations that ranks kept, and what they ran between their calls.
 * Every `site` in here has become an index into the costs of load_mpi.h. */
#pragma once

#include "profile/loading/image.h"
#include "recording/wait_records.h"

/* How one process's ticks follow its host's system clock. */
struct tick_clock {
    uint64_t ticks;    /* At... */
    uint64_t elapsed;  /* ...this time after the process's start. */
    uint64_t baseline; /* Over which `tick` was measured. */
    double tick;       /* Nanoseconds; 0 for a process without a clock. */
};

struct kept_operation {
    struct operation operation;
    uint32_t process;
    /* The part of the call that the profile's cut keeps, from 0 to 1. If that is empty, it serves
     * only as a partner. */
    float kept_from, kept_to;
};

/* Samples with one stack, in the gaps of one length before one site. */
struct gap_row {
    uint32_t site;
    uint32_t length_class;
    uint32_t node; /* NO_ID for the gaps' own total. */
    /* In the whole run. The total's time is in ticks, and its count bounds their sleep. */
    uint64_t whole_time;
    uint64_t whole_count;
    uint64_t time, count; /* In the profile's cut. */
};

struct wait_data {
    struct kept_operation *operations; /* Each process's are together, in order. */
    struct gap_row *gaps;
    struct tick_clock *clocks; /* By process, as far as any has one. */
    uint32_t operation_count, gap_count, clock_count;
    /* The strictest of all ranks, in nanoseconds. Some of `operations` may not pass it. */
    struct thinning thinning;
};

extern const struct family_loader wait_loader;

/* NULL if no image recorded any. */
const struct wait_data *profile_waits(const struct profile *profile);
/* Makes it if there is none. */
struct wait_data *profile_edit_waits(struct profile *profile);

/* Keeps fewer, as the ranks themselves do, so that a job of any size fits in memory. */
void thin_operations(struct wait_data *data, uint32_t limit);

static inline bool passes_thinning(const struct wait_data *data, const struct kept_operation *kept)
{
    return thinning_keeps(data->thinning, kept->operation.lot,
                          kept->operation.weight * data->clocks[kept->process].tick);
}
