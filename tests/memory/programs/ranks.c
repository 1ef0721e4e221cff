/* Rank 1 holds three times as much as rank 0. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

void *volatile field;

int main(int count, char **arguments)
{
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t size = rank == 1 ? 90000000 : 30000000;
    field = malloc(size); /* field */
    memset(field, 1, size);
    MPI_Finalize();
    return 0;
}
