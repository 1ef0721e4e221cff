/* Rank 1 computes while rank 0 waits for it, once the file `go` exists. */
#include <mpi.h>
#include <unistd.h>

#include "../../work.h"

DEFINE_WORK(compute, 0.2)

int main(int count, char **arguments)
{
    int rank, sum;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* In one piece, as the ranks share the stream. */
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
    while (access("go", F_OK) != 0)
        usleep(10000);
    if (rank == 1)
        compute();
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return MPI_Finalize();
}
