/* A thread's ring as a clock, whose points lie at even steps of its CPU time. A point gives a
 * sample unless it is lost, or falls in a kernel that may not be sampled. The clock counts both. */
#pragma once

#include "observer/outside/ring.h"

/* Set the ring's owner; the rest starts zeroed. */
struct ring_clock {
    struct ring ring;
    uint64_t weight; /* The CPU time that a point stands for. */
    /* The event fires once in `period`, which is the weight unless it leads up to the first point.
     * `credit` is the time that firings have covered since the last point. */
    uint64_t period, credit;
    uint64_t count, count_at_start;
    uint64_t firings; /* Those since the start that are accounted for. */
    uint64_t lost_records;
    bool is_throttled;
};

/* With `leads`, the first point lies at random, so that brief threads are seen fairly. The
 * request's period is a mean. Returns 0 or errno. */
int ring_clock_start(struct ring_clock *clock, struct rings *rings, struct ring_request request,
                     bool leads);

/* As ring_take. A sample that is no point gets the type 0. */
void *ring_clock_take(struct ring_clock *clock, struct perf_record *record);

/* Whether a new period is due at once. */
bool ring_clock_has_led(const struct ring_clock *clock);

struct clock_reading {
    uint64_t time; /* On a processor since the last reading, even while a hypervisor had that. */
    uint64_t weight;
    uint64_t silent_points, lost_points;
};

/* Also draws a new period about `mean`, if the present one has served. With a `mean` of 0 this is
 * the last reading. */
struct clock_reading ring_clock_read(struct ring_clock *clock, uint64_t mean);
