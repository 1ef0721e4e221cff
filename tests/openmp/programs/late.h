/* For programs that plant delays between two threads. */
#pragma once

#include <math.h>
#include <stdio.h>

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

/* The team's mean wait, and how far the machine made that stray from what was planted. */
struct waits {
    double waited, strayed;
};

static void add_wait(struct waits *sums, const double *arrivals, double planted)
{
    double wait = fabs(arrivals[0] - arrivals[1]);
    sums->waited += wait / 2;
    sums->strayed += fabs(wait - planted) / 2;
}

static void print_waits(const char *name, struct waits sums)
{
    printf("%s %f %f\n", name, sums.waited, sums.strayed);
}
