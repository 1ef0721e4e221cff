/* Prints the nanoseconds that some cheap MPI calls take on one rank: the best of many batches. */
#include <mpi.h>
#include <stdio.h>

enum {
    BATCHES = 2000, /* Brief, so that some are not interrupted on a busy machine. */
    ROUNDS = 1000,
    PROBES = 5000, /* Ten million in all. */
};

static void probe(void)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void reduce(void)
{
    double x = 1;
    MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(void)
{
    double out = 1, in;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Twenty frames deep, by two paths in turn that meet at one stack pointer. */
static __attribute__((noinline)) void descend(int depth, int path)
{
    if (depth == 0) {
        reduce();
    } else if (depth == 10 && path) {
        descend(depth - 1, path);
        __asm__ volatile("nop");
    } else {
        descend(depth - 1, path);
    }
    __asm__ volatile("");
}

static void reduce_deep_down(void)
{
    static int path;
    descend(20, path ^= 1);
}

static void time_calls(const char *name, void (*round)(void), int rounds, int calls_per_round)
{
    double best = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        for (int index = 0; index < rounds; index++)
            round();
        double seconds = MPI_Wtime() - start;
        best = seconds < best ? seconds : best;
    }
    printf("%s: %.1f\n", name, best * 1e9 / rounds / calls_per_round);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    time_calls("MPI_Iprobe", probe, PROBES, 1);
    time_calls("MPI_Allreduce", reduce, ROUNDS, 1);
    time_calls("MPI_Allreduce, 20 frames down, by two paths", reduce_deep_down, ROUNDS, 1);
    time_calls("MPI_Irecv, MPI_Isend, MPI_Waitall", exchange, ROUNDS, 3);
    MPI_Finalize();
    return 0;
}
