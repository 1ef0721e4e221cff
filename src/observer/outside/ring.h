/* One thread's perf event, which samples it by its CPU time, and the ring in which the kernel
 * leaves the samples. The thread gets no signal and never waits: a full ring loses records.
 *
 * An event that new threads inherit would need a descriptor for each thread on each processor, and
 * its period could never change. */
#pragma once

#include <glib.h>

#include "perf/record.h"

/* What all rings share. Their memory is locked, and users may lock little. */
struct rings {
    int poll; /* An epoll descriptor, whose events point to rings. */
    size_t budget;
    uint64_t most; /* Descriptors must be left for files. */
    GPtrArray *open;
    bool excludes_kernel;
};

/* Set `owner`; the rest starts zeroed, which is closed. */
struct ring {
    void *owner;
    struct rings *rings;
    int descriptor;
    struct perf_event_mmap_page *header;
    size_t size;
    struct perf_event_attr event;
    bool is_idle; /* Its owner lets another thread have its memory. */
    bool has_hung_up;
    /* It was full at `full_until`, and only a later record will tell whether any were lost. */
    bool may_have_lost;
    uint64_t full_until;
};

struct ring_request {
    int tid;
    uint64_t period;
    bool waits_for_exec;
    bool may_evict; /* An idle ring may be closed to make room. */
};

void rings_init(struct rings *rings);
void rings_deinit(struct rings *rings);

/* The owners, once each, of the rings that hold records or have hung up. */
GPtrArray *rings_with_news(struct rings *rings);

/* Returns 0 or errno, which is ENOMEM if no more memory may be locked. */
int ring_open(struct ring *ring, struct rings *rings, struct ring_request request);
void ring_close(struct ring *ring);

static inline bool ring_is_open(const struct ring *ring)
{
    return ring->header != NULL;
}

/* How many samples it holds, or would if it were opened now. */
size_t ring_capacity(const struct ring *ring, const struct rings *rings);

bool ring_is_empty(const struct ring *ring);

/* Where its records end now, and whether one that begins before such a place is left. */
uint64_t ring_head(const struct ring *ring);
bool ring_is_before(const struct ring *ring, uint64_t head);

/* Moves the oldest record out. Returns the bytes that it points into, or NULL if there is none. */
void *ring_take(struct ring *ring, struct perf_record *record);

/* The thread's time on a processor since the ring was opened. */
uint64_t ring_count(const struct ring *ring);

/* The next sample comes a whole period from now. */
void ring_restart(struct ring *ring, uint64_t period);
void ring_stop(struct ring *ring);
