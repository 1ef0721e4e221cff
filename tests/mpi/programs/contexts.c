/* One wrapper and one region with two callers each. Each rank prints how long it waited for each.
 */
#include <stdio.h>
#include <time.h>

#include "layer.h"

static int rank;
static double waited[2];

static void compute(double seconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int step = 0; step < 20000; step++) {
        }
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9 <
             seconds);
}

static void synchronise(double *sum)
{
    double start = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD); /* in the wrapper */
    *sum += MPI_Wtime() - start;
}

static void exchange(double *sum)
{
    synchronise(sum);
}

static void smooth(void)
{
#pragma omp parallel num_threads(2) /* the region */
    {
#pragma omp master
        MPI_Pack_size(1, MPI_INT, MPI_COMM_WORLD, &(int){0});
    }
}

static void ocean(void)
{
    if (rank == 0)
        compute(0.1);
    exchange(&waited[0]); /* ocean waits */
    smooth();             /* ocean smooths */
}

static void land(void)
{
    exchange(&waited[1]); /* land waits */
    smooth();             /* land smooths */
    MPI_Sendrecv_replace(&(double){0}, 1, MPI_DOUBLE, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

static void multiply(void)
{
    static double factors[1 << 18], products[1 << 18];
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
        MPI_Reduce_local(factors, products, 1 << 18, MPI_DOUBLE, MPI_PROD);
}

static void slow_sum(void *in, void *sum, int *count, MPI_Datatype *type)
{
    (void)in, (void)sum, (void)count, (void)type;
    compute(0.04);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 3; step++)
        ocean();
    MPI_Pcontrol(1);
    for (int step = 0; step < 7; step++)
        land();
    MPI_Pcontrol(2);
    write_field(); /* output */
    multiply();
    MPI_Op operation;
    MPI_Op_create(slow_sum, 1, &operation);
    MPI_Reduce_local(&(int){0}, &(int){0}, 1, MPI_INT, operation);
    printf("%f %f\n", waited[0], waited[1]);
    return MPI_Finalize();
}
