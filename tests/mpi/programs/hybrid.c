/* Thread t of rank r is busy for (r + 1)(t + 1) units, and each rank prints what it measured.
 * The time before MPI_Init must count for nothing. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

enum {
    UNIT_MICROSECONDS = 200000
};

int main(int argc, char **argv)
{
    int rank, level;
    usleep(2 * UNIT_MICROSECONDS);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = omp_get_wtime(), busy = 0;
#pragma omp parallel num_threads(2) reduction(+ : busy)
    {
        double before = omp_get_wtime();
        usleep((rank + 1) * (omp_get_thread_num() + 1) * UNIT_MICROSECONDS);
        busy += omp_get_wtime() - before;
    }
    double useful = omp_get_wtime() - start;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    printf("%f %f\n", busy, useful);
    return 0;
}
