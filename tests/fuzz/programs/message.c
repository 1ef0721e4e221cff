/* One rank, which sends to itself. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    int sent = 1, received;
    MPI_Init(NULL, NULL);
    MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
