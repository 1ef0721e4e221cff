/* Functions whose last call, to MPI, becomes a jump at -O2. */
#include <mpi.h>

#define APART __attribute__((noipa))

static int value, sum;

APART static int meet(void)
{
    return MPI_Barrier(MPI_COMM_WORLD); // in meet
}

APART static int share(void)
{
    return MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); // in share
}

APART static int add_up(MPI_Op operation)
{
    return MPI_Allreduce(&value, &sum, 1, MPI_INT, operation, MPI_COMM_WORLD); // in add_up
}

APART static int share_or_meet(int shares)
{
    if (shares)
        return share(); // to share
    return meet();      // to meet
}

APART static int add_up_either_way(int first)
{
    if (first)
        return add_up(MPI_SUM);
    return MPI_Allreduce(&sum, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
}

APART static int scan(void)
{
    return MPI_Scan(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static int (*volatile chosen)(void) = scan;

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    meet(); // calls meet
    for (int step = 0; step < 3; step++)
        share_or_meet(step * argc); // calls share_or_meet
    add_up_either_way(argc);        // calls add_up_either_way
    chosen();                       // through a pointer
    MPI_Finalize();
    return 0;
}
