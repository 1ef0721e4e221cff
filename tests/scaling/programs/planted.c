/* Loses a known time to each cause. It sleeps in place of working, so it scales on any machine.
 * With the argument "weak", the parallel work grows with the workers. It prints how long it took.
 */
#include <string.h>

#include "../../work.h"

#ifdef _OPENMP
#include <omp.h>
#define WORKER omp_get_thread_num()
#define WORKERS omp_get_num_threads()
#else
#include <mpi.h>
static int WORKER, WORKERS;
#endif

static int is_weak;

#ifdef BUSY
#define take(seconds) work((seconds) / 4)
#else
#define take(seconds) nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * (seconds))}, NULL)
#endif

/* Every rank repeats it. */
DISTINCT static void set_up(void)
{
    take(0.4);
}

DISTINCT static void read_input(void)
{
    take(0.2);
}

DISTINCT static void even(void)
{
    int steps = getenv("MORE_STEPS") ? 5 : 1;
    for (int step = 0; step < steps; step++) {
#pragma omp parallel
        take(is_weak ? 0.2 : 0.8 / WORKERS);
    }
}

/* Regions that only some numbers of workers need. */
DISTINCT static void pack_halos(void)
{
#ifdef _OPENMP
    for (int side = 0; side < 4 && omp_get_max_threads() == 2; side++) {
#pragma omp parallel
        multiply(1);
    }
#endif
}

/* Of 4 workers, the last takes 0.3 s and the others 0.1 s. */
DISTINCT static void skewed(void)
{
#pragma omp parallel
    take(WORKERS == 1 ? 0.6 : WORKER == WORKERS - 1 ? 0.3 : 0.1);
}

DISTINCT static void crowded(void)
{
#pragma omp parallel
    take(WORKERS == 1 ? 0.8 : 1.6 / WORKERS);
}

int main(int count, char **words)
{
    is_weak = count > 1 && strcmp(words[1], "weak") == 0;
#ifdef _OPENMP
    double start = seconds_on(CLOCK_MONOTONIC);
    read_input();
#else
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &WORKER);
    MPI_Comm_size(MPI_COMM_WORLD, &WORKERS);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = seconds_on(CLOCK_MONOTONIC);
    MPI_Pcontrol(1);
    if (WORKER == WORKERS - 1)
        read_input();
#endif
    set_up();
    even();
    pack_halos();
    if (!is_weak) {
        skewed();
        crowded();
    }
#ifndef _OPENMP
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(2);
#endif
    printf("%f\n", seconds_on(CLOCK_MONOTONIC) - start);
#ifndef _OPENMP
    MPI_Finalize();
#endif
}
