/* Spinning by the wall clock, and the clock itself. */
#pragma once

#include <time.h>

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static __attribute__((noinline, unused)) void spin(double seconds)
{
    double end = now() + seconds;
    while (now() < end)
        for (volatile int i = 0; i < 1000; i++) {
        }
}
