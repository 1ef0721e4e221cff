#include <mpi.h>

void through_c(void);

void through_c(void)
{
    double x = 0;
    for (int round = 0; round < 1000; round++)
        MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}
