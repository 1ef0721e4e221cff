/* Rank n takes 10 (n + 1) steps. */
#include <mpi.h>

static volatile int sink;

static void step(void)
{
    sink++;
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int index = 0; index < 10 * (rank + 1); index++)
        step();
    return MPI_Finalize();
}
