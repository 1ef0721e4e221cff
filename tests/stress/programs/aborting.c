/* All ranks work, then idle past the time of a save, and rank 1 aborts the job. */
#include <mpi.h>
#include <unistd.h>

#include "../../work.h"

DEFINE_WORK(before_the_end, 0.1)

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    before_the_end();
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 30; round++) {
        usleep(100000);
        work(0.001);
    }
    if (rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 9);
    pause();
}
