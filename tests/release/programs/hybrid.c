/* Recorded in the stored profiles: each rank runs 10 regions and 10 reductions of one int. */
#include <mpi.h>

static volatile double sink;

__attribute__((noinline)) static void work(void)
{
    double value = 1;
    for (int step = 0; step < 4000000; step++)
        value = value * 0.999 + 1;
    sink = value;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 10; round++) {
#pragma omp parallel num_threads(2)
        work();
        int sum;
        MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
