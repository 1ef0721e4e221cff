/* The CPU time between a thread's samples, whether they are taken inside the process or outside. */
#pragma once

#include "base/clock.h"
#include "recording/sampler_protocol.h"

/* After a while, the period grows in proportion to the CPU time so far. */
static inline uint64_t falling_period(uint64_t thread_time, uint64_t process_time)
{
    enum {
        SAMPLES_AT_FIRST_RATE = 250,
        LOWEST_RATE = 50,
        /* Up to so many threads, each keeps the rate that it would have alone. */
        NARROW_TEAM = 4,
    };
    uint64_t share = process_time / NARROW_TEAM;
    uint64_t period = (thread_time > share ? thread_time : share) / SAMPLES_AT_FIRST_RATE;
    if (period < SECOND / FIRST_RATE)
        return SECOND / FIRST_RATE;
    return period < SECOND / LOWEST_RATE ? period : SECOND / LOWEST_RATE;
}

/* Any one period can match the rhythm of some program. `draw` gives a number below its limit. */
static inline uint64_t period_near(uint64_t mean, uint64_t (*draw)(uint64_t limit))
{
    uint64_t period;
    /* Programs that follow the clock, and the scheduler, work in whole milliseconds. */
    const uint64_t near = 80 * MICROSECOND;
    do {
        period = mean - mean / 8 + draw(mean / 4);
    } while (period > near && (period + near) % MILLISECOND < 2 * near);
    return period;
}
