/* What each thread has measured at each site, in ticks. Only its thread writes a tally, and a flush
 * adds them up meanwhile. */
#pragma once

#include "recording/openmp_records.h"
#include "sampler/openmp/thread.h"

struct site_tally {
    _Alignas(CACHE_LINE) struct openmp_amounts amounts;
    volatile uint64_t open_since; /* Of a region that is running, or 0. */
    uint64_t open_wait;           /* Of a wait that has not ended. Only a flush uses it. */
    uint32_t region;              /* The stack of the fork, and in it the region's body. */
    uint32_t site;                /* The call alone; NO_STACK if unknown. */
    uintptr_t body, return_address; /* Of a fork. */
    enum openmp_site_kind kind;
    bool is_ready;
};

/* These never fail: when memory has run out, they give a tally that is not written. */

/* For the calling thread's present context. `body` may be 0. */
struct site_tally *fork_tally(struct openmp_thread *self, uintptr_t body, uintptr_t return_address);
struct site_tally *site_tally(struct openmp_thread *self, uint32_t region,
                              enum openmp_site_kind kind, uintptr_t return_address);

/* Adds a record for each site that has changed, or for all. Safe at signal time. */
void site_tallies_put(const struct flush *flush, uint64_t now, double nanoseconds_per_tick);

/* In a forked child. */
void site_tallies_forget(void);
