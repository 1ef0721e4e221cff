/* Waits for ever more receives at once, whose statuses it ignores. */
#include <mpi.h>

enum {
    MOST = 60 /* For more than 64, MPICH allocates too. */
};

int main(int argc, char **argv)
{
    static MPI_Request requests[MOST];
    static int words[MOST];
    MPI_Init(&argc, &argv);
    for (int count = 1; count <= MOST; count++) {
        for (int index = 0; index < count; index++) {
            MPI_Irecv(&words[index], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[index]);
            MPI_Send(&count, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        }
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    }
    return MPI_Finalize();
}
