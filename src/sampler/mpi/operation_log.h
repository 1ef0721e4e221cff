/* The operations that a rank keeps. Whenever there are too many, they are thinned further. */
#pragma once

#include "sampler/bounds.h"
#include "sampler/mpi/history.h"
#include "sampler/ticks.h"

/* A message or collective, as all who take part name it. */
struct ticket {
    uint64_t number;
    uint32_t lot;
    uint32_t partners;
    uint64_t interval; /* Since the last of its channel. */
    uint64_t horizon;  /* How far back its causes may lie. */
    enum party party;
};

/* After MPI has started. The more ranks, the fewer operations each keeps. */
void operation_log_open(uint32_t world_size);
/* When that was. */
uint64_t operation_log_start(void);

extern struct thinning operation_thinning;

void operation_log_keep(const struct ticket *ticket, const struct timing *timing, unsigned steps,
                        uint32_t siblings, uint64_t weight);

/* In the caller's turn. `steps` has OPERATION_STARTS, OPERATION_ENDS or both.
 * A partner can have waited for the operation only since the one before it, or, where it needs this
 * rank to be in MPI, during the gap. */
static inline void operation_log_add(const struct ticket *ticket, const struct timing *timing,
                                     unsigned steps, uint32_t siblings)
{
    uint64_t weight = steps & OPERATION_STARTS ? ticket->interval : 0;
    if (steps & OPERATION_ENDS)
        weight = most(weight, most(ticks_between(timing->entered, timing->left), timing->gap));
    if (thinning_keeps(operation_thinning, ticket->lot, (double)(int64_t)weight))
        operation_log_keep(ticket, timing, steps, siblings, weight);
}

/* At signal time. The file knows the sites with ids below `site_count`. */
void operation_log_flush(const struct flush *flush, uint32_t site_count);
