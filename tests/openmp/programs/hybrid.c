/* Rank 1 works three times as long as rank 0, each on one thread of two. Prints the rank and its
 * time in regions. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

#include "spin.h"

int main(int argc, char **argv)
{
    int rank, level;
    double in_regions = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 4; round++) {
        double start = now();
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 0)
            spin(rank == 0 ? 0.05 : 0.15);
        in_regions += now() - start;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    printf("%d %f\n", rank, in_regions);
    return MPI_Finalize();
}
