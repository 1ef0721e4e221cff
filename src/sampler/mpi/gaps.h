/* What runs in the gaps between MPI calls, by the call that ends the gap and by its length.
 * Most gaps get no sample, but together the like ones tell what each was made of. */
#pragma once

#include "sampler/mpi/totals.h"

enum {
    SHORTEST_SLEEP = 1 << 16 /* Ticks. Gaps from here on are summed, to show what samples miss. */
};

struct gap_sample {
    uint32_t stack;
    float time; /* Nanoseconds. */
};

/* The kinds of long gap that a thread has had since its last sample. Zeroed, it is empty. */
struct recent_gaps {
    struct gap_row *first;
};

/* These two are for the caller's turn. */
void gaps_add(struct recent_gaps *recent, const struct site *site, uint64_t length, uint64_t end,
              const struct gap_sample *samples, uint32_t sample_count);

/* A sample has told that the thread slept for so many nanoseconds, in any of the recent gaps. */
void gaps_settle(struct recent_gaps *recent, uint64_t slept, uint64_t now);

/* At signal time. */
void gaps_flush(const struct flush *flush);
