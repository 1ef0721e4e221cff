#include <stdio.h>

int MPI_Init(int *count, char ***words);
int MPI_Bcast(int *buffer, int count, int type, int root, int communicator);
void mpi_barrier_(const int *communicator, int *error);

int main(int argc, char **argv)
{
    int started = MPI_Init(&argc, &argv), error = 0;
    mpi_barrier_(&(int){43}, &error);
    printf("%d %d %d\n", started, MPI_Bcast(&(int){32}, 1, 2, 3, 4), error);
    return 0;
}
