/* Spinning by the wall clock, and the clock itself. */
#pragma once

#include <time.h>

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The longest time for which a spinning thread was without a processor. */
static _Atomic double longest_stall;

static __attribute__((noinline, unused)) void spin(double seconds)
{
    for (double time = now(), end = time + seconds; time < end;) {
        for (volatile int i = 0; i < 1000; i++) {
        }
        double before = time;
        time = now();
        if (time - before > longest_stall)
            longest_stall = time - before;
    }
}
