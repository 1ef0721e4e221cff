/* Sleeps inside an MPI call, by way of a callback, and then outside. Prints how long each took. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#include "spin.h"

static int copy_slowly(MPI_Comm old, int key, void *state, void *value, void *copy, int *is_copied)
{
    (void)old, (void)key, (void)state, (void)value, (void)copy;
    usleep(800000);
    *is_copied = 0;
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    int key;
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_keyval(copy_slowly, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    spin(0.05);
    double start = now();
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    double inside = now() - start;
    spin(0.05);
    start = now();
    usleep(400000);
    printf("%f %f\n", inside, now() - start);
    spin(0.05);
    return MPI_Finalize();
}
