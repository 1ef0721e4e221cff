/* Higher ranks and threads sleep longer in a region. Each rank then sends to the next. */
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    UNIT_MICROSECONDS = 40000,
    COUNT = 1 << 16,
};

int main(int argc, char **argv)
{
    int rank, size, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *values = calloc(COUNT, sizeof *values);
#pragma omp parallel num_threads(2)
    usleep((rank + 1) * (omp_get_thread_num() + 1) * UNIT_MICROSECONDS);
    MPI_Sendrecv_replace(values, COUNT, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    free(values);
    return MPI_Finalize();
}
