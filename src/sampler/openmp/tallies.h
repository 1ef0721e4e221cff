/* What each thread has measured at each site, in ticks. Only its thread writes a tally, and the
 * reader adds them up. */
#pragma once

#include "recording/openmp_records.h"
#include "sampler/openmp/thread.h"
#include "sampler/periods/tally.h"

enum {
    WAIT_TICKS,
    WAIT_OVERHEAD,
    WAIT_COUNT,
};

struct site_tally {
    _Alignas(CACHE_LINE) struct solo_tally waits;
    uint32_t region; /* The stack of the fork, and in it the region's body. */
    uint32_t site;   /* The call alone; NO_STACK if unknown. */
    enum openmp_site_kind kind;
    bool is_ready;

    /* The rest is only for the thread that forks. */
    bool is_team_written;
    uint32_t threads, outer_width; /* The largest so far. */
    uintptr_t body, return_address;
    struct solo_tally elapsed;
};

static inline void note_team_size(struct site_tally *tally, uint32_t *largest, uint32_t size)
{
    if (size > *largest) {
        *largest = size;
        __atomic_store_n(&tally->is_team_written, false, __ATOMIC_RELEASE);
    }
}

/* These never fail: when memory has run out, they give a tally that is not written. */

/* For the calling thread's present context. `body` may be 0. */
struct site_tally *fork_tally(struct openmp_thread *self, uintptr_t body, uintptr_t return_address);
struct site_tally *site_tally(struct openmp_thread *self, uint32_t region,
                              enum openmp_site_kind kind, uintptr_t return_address);

/* These are safe at signal time. The first puts the fields that name a site. */
void site_tally_put_name(struct record_buffer *out, const struct site_tally *tally);
void site_tallies_put(const struct flush *flush, double nanoseconds_per_tick);

/* In a forked child. */
void site_tallies_forget(void);
