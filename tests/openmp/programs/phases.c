/* A balanced region, a serial stretch, and a region whose two skews cancel out per thread, all
 * spinning in one function. Prints what it measured itself, as JSON. */
#include <math.h>
#include <omp.h>
#include <stdio.h>

#include "spin.h"

enum {
    ROUNDS = 5,
    BARRIERS = 3
};

static const double unit = 0.02;
static double both_working;

/* The team's mean wait for the later of its two threads. */
static double note_barrier(const double *starts, const double *arrivals)
{
    both_working += fmax(fmin(arrivals[0], arrivals[1]) - fmax(starts[0], starts[1]), 0);
    return fabs(arrivals[0] - arrivals[1]) / 2;
}

static void work(double seconds, double *starts, double *arrivals)
{
    starts[omp_get_thread_num()] = now();
    spin(seconds);
    arrivals[omp_get_thread_num()] = now();
}

__attribute__((noinline)) double balanced(void)
{
    double starts[2], arrivals[2];
#pragma omp parallel num_threads(2) /* balanced */
    work(3 * unit, starts, arrivals);
    return note_barrier(starts, arrivals);
}

__attribute__((noinline)) void skewed(double *waits)
{
    double starts[BARRIERS][2], arrivals[BARRIERS][2];
#pragma omp parallel num_threads(2) /* skewed */
    {
        int thread = omp_get_thread_num();
        work(thread == 0 ? 3 * unit : unit, starts[0], arrivals[0]);
#pragma omp barrier
        work(thread == 1 ? 3 * unit : unit, starts[1], arrivals[1]);
#pragma omp barrier
        work(unit, starts[2], arrivals[2]);
    }
    for (int barrier = 0; barrier < BARRIERS; barrier++)
        waits[barrier] += note_barrier(starts[barrier], arrivals[barrier]);
}

int main(void)
{
    double balanced_time = 0, skewed_time = 0, balanced_wait = 0, waits[BARRIERS] = {0};
    omp_get_max_threads(); /* Starts the runtime. */
    double serial = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        balanced_wait += balanced();
        double forked = now();
        spin(3 * unit);
        double spun = now();
        skewed(waits);
        balanced_time += forked - start;
        serial += spun - forked;
        skewed_time += now() - spun;
    }
    printf("{\"balanced\": %f, \"serial\": %f, \"skewed\": %f, \"balanced_wait\": %f, "
           "\"waits\": [%f, %f, %f], \"both_working\": %f, \"longest_stall\": %f}\n",
           balanced_time, serial, skewed_time, balanced_wait, waits[0], waits[1], waits[2],
           both_working, longest_stall);
    return 0;
}
