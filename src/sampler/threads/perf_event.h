/* A perf event that sends the calling thread the sample signal, in user mode only. It lives by its
 * mapping, without a descriptor: a fork does not inherit it, and an exec ends it.
 * Safe at signal time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A zeroed struct is a closed event. */
struct perf_event {
    struct perf_event_mmap_page *mapping;
    bool has_ring;
    uint64_t position; /* In the ring. */
};

/* Only an event with a ring can count its overflows. All signals must be blocked. */
bool perf_event_start(struct perf_event *event, uint32_t type, uint64_t config, uint64_t period,
                      bool has_ring);
void perf_event_stop(struct perf_event *event);

/* Since the last call. */
uint64_t perf_event_take_overflows(struct perf_event *event);
