/* Each rank sets up 4,000,000 bytes, and then takes 10 steps. A step has a region of two threads,
 * each of which calls `kernel` once; a write of 1,000 bytes; and with -DWITH_MPI a reduction. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "../../work.h"

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static char *volatile field;

DISTINCT static void set_up(void)
{
    field = malloc(4000000);
    memset(field, 1, 4000000);
}

DISTINCT static void kernel(void)
{
    pthread_mutex_lock(&gate);
    multiply(100000);
    usleep(1000);
    pthread_mutex_unlock(&gate);
}

DISTINCT static void step(int file)
{
#pragma omp parallel num_threads(2)
    kernel();
    CHECK(write(file, field, 1000) == 1000);
#ifdef WITH_MPI
    MPI_Allreduce(MPI_IN_PLACE, field, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
#endif
}

int main(void)
{
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    set_up();
    int file = open("results", O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (int round = 0; round < 10; round++)
        step(file);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return fputs("done\n", stdout) < 0;
}
