/* Plants delays in several patterns of communication, each in a phase of its own, and prints for
 * each rank how long its delays lasted and how long it waited. Ranks share the monotonic clock.
 * Usage: delays SECONDS ROUNDS PATTERN... */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    LARGE = 8 << 20
};

static int rank, size, other;
static double delay, in, out;
static char *large;

/* In each round: when this rank began to wait, and when it did what the other waits for. */
static struct moment {
    double waiting, ready;
} * moments, *now_in;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void spin(double seconds)
{
    for (double end = now() + seconds; now() < end;) {
        for (volatile int count = 0; count < 200; count++) {
        }
    }
}

static void radiation(void)
{
    spin(delay); /* in radiation */
}

static void chemistry(void)
{
    spin(delay);
}

static void dynamics(void)
{
    spin(delay);
}

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(delay * 1e9)}, NULL);
}

static void arrive(void)
{
    now_in->waiting = now_in->ready = now();
}

static void reduce(MPI_Comm communicator)
{
    arrive();
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, communicator);
}

static void rank_1_is_late(void)
{
    if (rank == 1)
        radiation();
}

/* What the late rank runs while the other waits is not the cause. */
static void collective(int round)
{
    rank_1_is_late();
    dynamics();
    reduce(MPI_COMM_WORLD);
}

static void alternating(int round)
{
    if (round % 2 == rank)
        (rank == 0 ? radiation : chemistry)();
    reduce(MPI_COMM_WORLD);
}

static void sleeping(int round)
{
    if (rank == 1)
        nap();
    reduce(MPI_COMM_WORLD);
}

static void subcommunicator(int round)
{
    static MPI_Comm reversed = MPI_COMM_NULL;
    if (reversed == MPI_COMM_NULL)
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    rank_1_is_late();
    arrive();
    MPI_Bcast(&in, 1, MPI_DOUBLE, 0, reversed);
}

static void pipeline(int round)
{
    rank_1_is_late();
    arrive();
    if (rank == 1)
        MPI_Send(&out, 1, MPI_DOUBLE, 0, round, MPI_COMM_WORLD);
    else
        MPI_Recv(&in, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void receiver(int round)
{
    rank_1_is_late();
    arrive();
    if (rank == 0)
        MPI_Ssend(&out, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange(void *from, void *to, int bytes, int source)
{
    MPI_Request requests[2];
    MPI_Irecv(to, bytes, MPI_BYTE, source, 1, MPI_COMM_WORLD, &requests[0]);
    now_in->ready = now();
    MPI_Isend(from, bytes, MPI_BYTE, other, 1, MPI_COMM_WORLD, &requests[1]);
    now_in->waiting = now();
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void halo(int round)
{
    rank_1_is_late();
    exchange(&out, &in, sizeof in, round % 2 ? other : MPI_ANY_SOURCE);
}

static void persistent(int round)
{
    static MPI_Request requests[2];
    if (round == 0) {
        MPI_Recv_init(&in, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, &requests[0]);
        MPI_Send_init(&out, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, &requests[1]);
        /* A receive that is withdrawn takes no message. */
        MPI_Start(&requests[0]);
        MPI_Cancel(&requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    rank_1_is_late();
    arrive();
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void probing(int round)
{
    rank_1_is_late();
    arrive();
    MPI_Send(&out, 1, MPI_DOUBLE, other, 3, MPI_COMM_WORLD);
    MPI_Probe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&in, 1, MPI_DOUBLE, other, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void nonblocking(int round)
{
    MPI_Request request;
    rank_1_is_late();
    arrive();
    MPI_Iallreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void polling(int round)
{
    MPI_Request request;
    rank_1_is_late();
    arrive();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

static void neighbors(int round)
{
    static MPI_Comm line;
    double both[2];
    if (round == 0)
        MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){0}, 0, &line);
    rank_1_is_late();
    arrive();
    MPI_Neighbor_allgather(&out, 1, MPI_DOUBLE, both, 1, MPI_DOUBLE, line);
}

static void bulk(int round)
{
    arrive();
    MPI_Sendrecv(large, LARGE, MPI_BYTE, other, 4, large + LARGE, LARGE, MPI_BYTE, other, 4,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static const struct {
    const char *name;
    void (*step)(int round);
} patterns[] = {
    {"collective", collective},
    {"alternating", alternating},
    {"sleeping", sleeping},
    {"pipeline", pipeline},
    {"receiver", receiver},
    {"subcommunicator", subcommunicator},
    {"halo", halo},
    {"persistent", persistent},
    {"probing", probing},
    {"polling", polling},
    {"nonblocking", nonblocking},
    {"neighbors", neighbors},
    {"bulk", bulk},
};

static void run(const char *name, void (*step)(int), int rounds, int level)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(level);
    for (int round = 0; round < rounds; round++) {
        now_in = &moments[round];
        step(round);
    }
    MPI_Pcontrol(0);
    struct moment *others = moments + rounds;
    MPI_Sendrecv(moments, 2 * rounds, MPI_DOUBLE, other, 9, others, 2 * rounds, MPI_DOUBLE, other,
                 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    /* In these, the late rank does not stay for the other. */
    int runs_ahead = rank == 1 && (step == pipeline || step == subcommunicator);
    double waited = 0;
    for (int round = 0; round < rounds && !runs_ahead; round++) {
        double wait = others[round].ready - moments[round].waiting;
        waited += wait > 0 ? wait : 0;
    }
    printf("%s %d %.6f\n", name, rank, waited);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    other = 1 - rank;
    delay = strtod(argv[1], NULL);
    int rounds = (int)strtol(argv[2], NULL, 10);
    moments = calloc(2 * (size_t)rounds, sizeof *moments);
    large = memset(malloc(2 * (size_t)LARGE), 1, 2 * (size_t)LARGE);
    for (int argument = 3; argument < argc; argument++) {
        for (size_t index = 0; index < sizeof patterns / sizeof *patterns; index++) {
            if (strcmp(argv[argument], patterns[index].name) == 0)
                run(argv[argument], patterns[index].step, rounds, argument - 2);
        }
    }
    return MPI_Finalize();
}
