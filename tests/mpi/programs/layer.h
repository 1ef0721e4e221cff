/* Stands for a library between the program and MPI. */
#include <mpi.h>

static __attribute__((noinline)) void agree(void)
{
    int flag = 1;
    MPI_Bcast(&flag, 1, MPI_INT, 0, MPI_COMM_WORLD); /* in the library */
}

static __attribute__((noinline)) void write_field(void)
{
    agree();
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
}
