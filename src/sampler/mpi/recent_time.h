/* How much of a thread's time between two samples was in MPI calls. The timeline needs it for
 * sleeps, which get no samples. The thread's own signal handler may interrupt it anywhere; that
 * misplaces one sample's time at most. */
#pragma once

#include "sampler/ticks.h"

struct recent_time {
    volatile uint64_t entered; /* From when the call that is under way still counts, or 0. */
    volatile uint64_t in_calls;
    uint64_t taken;
};

static inline void recent_time_enter(struct recent_time *recent, uint64_t now)
{
    recent->entered = now;
}

static inline void recent_time_leave(struct recent_time *recent, uint64_t now)
{
    uint64_t entered = recent->entered;
    recent->entered = 0;
    recent->in_calls += entered ? ticks_between(entered, now) : 0;
}

/* The share in calls since the last take, from 0 to 1. */
static inline double recent_time_take(struct recent_time *recent, uint64_t now)
{
    if (recent->entered) {
        recent_time_leave(recent, now);
        recent_time_enter(recent, now);
    }
    uint64_t in_calls = recent->in_calls, passed = ticks_between(recent->taken, now);
    recent->in_calls = 0;
    recent->taken = now;
    return in_calls < passed ? (double)in_calls / (double)passed : in_calls > 0;
}
