/* For programs that plant delays between two threads. */
#pragma once

#include "spin.h"

static void work(double seconds)
{
    struct timespec start, time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        spin(0.0002);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    } while ((double)(time.tv_sec - start.tv_sec) + (double)(time.tv_nsec - start.tv_nsec) / 1e9 <
             seconds);
}

static double mean_wait(const double *arrivals)
{
    return (arrivals[0] > arrivals[1] ? arrivals[0] - arrivals[1] : arrivals[1] - arrivals[0]) / 2;
}
