/* Looks ten million times for a message that never comes. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int round = 0, found; round < 10000000; round++)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
