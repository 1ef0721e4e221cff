/* Prints the processor time of one change of phase, in nanoseconds: what a step with the change
 * takes over one without. Usage: phase_changes STEPS [parallel] */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "../../include/sonde.h"

enum {
    ROUNDS = 21
};

static double processor_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double time_steps(long steps, bool is_parallel, bool changes)
{
    static const char *const names[] = {"dynamics", "radiation", "microphysics", "halo exchange"};
    double start = processor_time();
    for (long step = 0; step < steps; step++) {
        if (changes)
            sonde_phase(names[step % 4]);
        if (!is_parallel)
            continue;
        MPI_Barrier(MPI_COMM_WORLD);
#pragma omp parallel num_threads(1)
        __asm__ volatile("");
    }
    return (processor_time() - start) / (double)steps;
}

static int compare(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

int main(int count, char **words)
{
    long steps = count > 1 ? strtol(words[1], NULL, 10) : 1;
    bool is_parallel = count > 2;
    if (is_parallel)
        MPI_Init(NULL, NULL);
    double added[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        added[round] = time_steps(steps, is_parallel, true) - time_steps(steps, is_parallel, false);
    qsort(added, ROUNDS, sizeof *added, compare);
    printf("%.0f\n", added[ROUNDS / 2]);
    return is_parallel ? MPI_Finalize() : 0;
}
