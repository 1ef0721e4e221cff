/* A rank that sleeps, as the threads that MPI starts for itself do. */
#include <mpi.h>
#include <unistd.h>

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    usleep(300000);
    return MPI_Finalize();
}
