/* Ranks that take turns on a processor. Each prints its seconds in MPI, and in the loop. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#include "../../../include/sonde.h"

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    sonde_phase("loop");
    double start = MPI_Wtime(), waited = 0;
    for (int step = 0; step < 100; step++) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; clock() < end;)
            continue;
        double before = MPI_Wtime();
        MPI_Barrier(MPI_COMM_WORLD);
        waited += MPI_Wtime() - before;
    }
    printf("%f %f\n", waited, MPI_Wtime() - start);
    sonde_phase("end");
    return MPI_Finalize();
}
