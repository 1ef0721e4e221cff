/* Rank r computes r + 1 units in each round, then all meet. Each prints what it measured itself.
 * With an argument, rank 1 ends early in that way: "abort" or "kill". */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 4,
    UNIT = 10000000
};

__attribute__((noinline)) static void compute(int units)
{
    for (long step = 0; step < (long)units * UNIT; step++)
        __asm__ volatile("imul %%eax, %%eax; imul %%eax, %%eax" ::: "eax");
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    double start = MPI_Wtime(), useful = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < ROUNDS; round++) {
        double before = MPI_Wtime();
        compute(rank + 1);
        useful += MPI_Wtime() - before;
        if (argc > 1 && rank == 1 && round == 2) {
            if (strcmp(argv[1], "abort") == 0)
                MPI_Abort(MPI_COMM_WORLD, 9);
            raise(SIGKILL);
        }
        MPI_Barrier(MPI_COMM_WORLD); /* the meeting */
    }
    double elapsed = MPI_Wtime() - start;
    MPI_Finalize();
    printf("%d %f %f\n", rank, useful, elapsed);
    return 0;
}
