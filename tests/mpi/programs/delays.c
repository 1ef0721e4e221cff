/* Plants delays in patterns of communication between two ranks. For each pattern, a rank prints how
 * long it waited, how much of that the other's delays alone explain, how long those lasted, and how
 * long its calls took. A delay in which the rank lost its processor explains nothing.
 * The ranks share the monotonic clock.
 * Usage: delays SECONDS ROUNDS PATTERN... */
#include <math.h>
#include <mpi.h>
#include <pthread.h>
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
static MPI_Comm reversed, line, bridge, copies[2];
static MPI_Win window;
static MPI_File file;
static MPI_Request lasting[2], lasting_sums[2];
#if MPI_VERSION >= 4
static MPI_Request in_parts;
#endif

/* In each round: when this rank began to wait, and when it did what the other waits for. */
static struct moment {
    double waiting, ready, delayed, stalled;
} * moments, *now_in;

static int round_number(void)
{
    return (int)(now_in - moments);
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static void spin(double seconds)
{
    double start = now(), first = read_clock(CLOCK_THREAD_CPUTIME_ID), used = 0;
    while (used < seconds) {
        /* Long beside the system call that reads the clock, in which a sample has no stack. */
        for (volatile int count = 0; count < 20000; count++) {
        }
        used = read_clock(CLOCK_THREAD_CPUTIME_ID) - first;
    }
    double elapsed = now() - start;
    now_in->delayed += elapsed;
    now_in->stalled += elapsed - used;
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
    spin(delay / 2);
}

static void nap(void)
{
    double start = now();
    nanosleep(&(struct timespec){.tv_nsec = (long)(delay * 1e9)}, NULL);
    now_in->delayed = now() - start;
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

static void collective(void)
{
    if (rank == 1)
        radiation();
    reduce(MPI_COMM_WORLD);
}

/* What the late rank runs while the other waits is not the cause. */
static void masked(void)
{
    if (rank == 1)
        radiation();
    dynamics();
    reduce(MPI_COMM_WORLD);
}

static void alternating(void)
{
    if (round_number() % 2 == rank)
        (rank == 0 ? radiation : chemistry)();
    reduce(MPI_COMM_WORLD);
}

static void sleeping(void)
{
    if (rank == 1)
        nap();
    reduce(MPI_COMM_WORLD);
}

static void subcommunicator(void)
{
    if (rank == 1)
        radiation();
    arrive();
    MPI_Bcast(&in, 1, MPI_DOUBLE, 0, reversed);
}

static void pipeline(void)
{
    if (rank == 1)
        radiation();
    arrive();
    if (rank == 1)
        MPI_Send(&out, 1, MPI_DOUBLE, 0, round_number(), MPI_COMM_WORLD);
    else
        MPI_Recv(&in, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void receiver(void)
{
    if (rank == 1)
        radiation();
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

static void halo(void)
{
    if (rank == 1)
        radiation();
    exchange(&out, &in, sizeof in, round_number() % 2 ? other : MPI_ANY_SOURCE);
}

static void persistent(void)
{
    if (rank == 1)
        radiation();
    arrive();
    MPI_Startall(2, lasting);
    MPI_Waitall(2, lasting, MPI_STATUSES_IGNORE);
}

static void probing(void)
{
    if (rank == 1)
        radiation();
    arrive();
    MPI_Send(&out, 1, MPI_DOUBLE, other, 3, MPI_COMM_WORLD);
    MPI_Probe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&in, 1, MPI_DOUBLE, other, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void nonblocking(void)
{
    MPI_Request request;
    if (rank == 1)
        radiation();
    arrive();
    MPI_Iallreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void polling(void)
{
    MPI_Request request;
    if (rank == 1)
        radiation();
    arrive();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0, is_found; !is_done;) {
        MPI_Iprobe(other, 99, MPI_COMM_WORLD, &is_found, MPI_STATUS_IGNORE);
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    }
}

static void neighbors(void)
{
    double both[2];
    if (rank == 1)
        radiation();
    arrive();
    MPI_Neighbor_allgather(&out, 1, MPI_DOUBLE, both, 1, MPI_DOUBLE, line);
}

static void intercommunicator(void)
{
    if (rank == 1)
        radiation();
    if (round_number() % 2) {
        reduce(bridge);
    } else {
        arrive();
        MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, bridge,
                     MPI_STATUS_IGNORE);
    }
}

/* Unlike other collectives, these may be started in any order. */
static void persistent_sums(void)
{
    if (rank == 1)
        radiation();
    arrive();
    MPI_Start(&lasting_sums[rank]);
    MPI_Start(&lasting_sums[other]);
    MPI_Waitall(2, lasting_sums, MPI_STATUSES_IGNORE);
}

#if MPI_VERSION >= 4
/* The sender starts in time, but its last partition is late. */
static void partitioned(void)
{
    if (rank == 0)
        arrive();
    MPI_Start(&in_parts);
    if (rank == 1) {
        MPI_Pready_range(1, 2, in_parts);
        MPI_Pready_list(1, (int[]){3}, in_parts);
        radiation();
        arrive();
        MPI_Pready(0, in_parts);
    }
    MPI_Wait(&in_parts, MPI_STATUS_IGNORE);
}
#endif

/* Each receive fails, but takes its message. */
static void truncated(void)
{
    MPI_Request request;
    if (rank == 1)
        radiation();
    arrive();
    MPI_Send(large, 16, MPI_BYTE, other, 10, MPI_COMM_WORLD);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (round_number() % 2) {
        MPI_Recv(large, 8, MPI_BYTE, other, 10, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(large, 8, MPI_BYTE, MPI_ANY_SOURCE, 10, MPI_COMM_WORLD, &request);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

/* The tags are far apart, and are received in another order than they are sent. */
static void many_tags(void)
{
    static const int tags[] = {11, 11 + 251, 11 + 2 * 251, 11 + 3 * 251};
    MPI_Request requests[8];
    if (rank == 1)
        radiation();
    for (int index = 0; index < 4; index++)
        MPI_Irecv(large + index, 1, MPI_BYTE, other, tags[3 - index], MPI_COMM_WORLD,
                  &requests[index]);
    now_in->ready = now();
    for (int index = 0; index < 4; index++)
        MPI_Isend(&out, 1, MPI_BYTE, other, tags[index], MPI_COMM_WORLD, &requests[4 + index]);
    now_in->waiting = now();
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

static void fence(void)
{
    if (rank == 1)
        radiation();
    arrive();
    MPI_Win_fence(0, window);
}

static void file_view(void)
{
    if (rank == 1)
        radiation();
    arrive();
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
}

static void *pass_barrier(void *communicator)
{
    MPI_Barrier(*(MPI_Comm *)communicator);
    return NULL;
}

/* Another thread is in MPI meanwhile. */
static void threaded(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, pass_barrier, &copies[1]);
    if (rank == 1)
        radiation();
    reduce(copies[0]);
    pthread_join(thread, NULL);
}

/* So many other calls that few are kept. */
static void rare(void)
{
    for (int call = 0; call < 100000; call++)
        MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        radiation();
    reduce(MPI_COMM_WORLD);
}

/* A message that is not buffered moves only while its receiver is in MPI. */
static void progress(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Recv(&in, 1, MPI_DOUBLE, 1, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){.tv_nsec = (long)(delay * 1e8)}, NULL);
        arrive();
        MPI_Ssend(&out, 1, MPI_DOUBLE, 1, 5, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 5, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_DOUBLE, 0, 6, MPI_COMM_WORLD);
    radiation();
    arrive();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void bulk(void)
{
    arrive();
    MPI_Sendrecv(large, LARGE, MPI_BYTE, other, 4, large + LARGE, LARGE, MPI_BYTE, other, 4,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static const struct {
    const char *name;
    void (*step)(void);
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
    {"progress", progress},
    {"masked", masked},
    {"rare", rare},
    {"intercommunicator", intercommunicator},
    {"persistent_sums", persistent_sums},
#if MPI_VERSION >= 4
    {"partitioned", partitioned},
#endif
    {"threaded", threaded},
    {"truncated", truncated},
    {"many_tags", many_tags},
    {"fence", fence},
    {"file_view", file_view},
};

static void run(const char *name, void (*step)(void), int rounds)
{
    MPI_Barrier(MPI_COMM_WORLD);
    memset(moments, 0, (size_t)rounds * sizeof *moments);
    double in_calls = 0;
    for (int round = 0; round < rounds; round++) {
        now_in = &moments[round];
        step();
        in_calls += now() - now_in->waiting;
    }
    struct moment *others = moments + rounds;
    int bytes = rounds * (int)sizeof *moments;
    MPI_Sendrecv(moments, bytes, MPI_BYTE, other, 9, others, bytes, MPI_BYTE, other, 9,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    /* In these, the late rank does not stay for the other. */
    int runs_ahead = rank == 1 && (step == pipeline || step == subcommunicator);
    double waited = 0, explained = 0, delayed = 0;
    for (int round = 0; round < rounds && !runs_ahead; round++) {
        double wait = fmax(others[round].ready - moments[round].waiting, 0);
        waited += wait;
        double disturbance = fabs(wait - others[round].delayed) + others[round].stalled;
        explained += disturbance < 0.1 * wait ? wait : 0;
        delayed += others[round].delayed;
    }
    printf("%s %d %f %f %f %f\n", name, rank, waited, explained, delayed, in_calls);
    fflush(stdout);
}

static void set_up(void)
{
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){0}, 0, &line);
    MPI_Recv_init(&in, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, &lasting[0]);
    MPI_Send_init(&out, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, &lasting[1]);
    /* A receive that is withdrawn takes no message. */
    MPI_Start(&lasting[0]);
    MPI_Cancel(&lasting[0]);
    MPI_Wait(&lasting[0], MPI_STATUS_IGNORE);
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Request_free(&requests[0]);

    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, other, 8, &bridge);
    /* The ranks make these in opposite orders, as threads may. */
    MPI_Comm parents[] = {MPI_COMM_WORLD, line};
    MPI_Comm_idup(parents[rank], &copies[rank], &requests[0]);
    MPI_Comm_idup(parents[other], &copies[other], &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &(void *){NULL}, &window);
    MPI_File_open(MPI_COMM_WORLD, "delays.data",
                  MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
#if MPI_VERSION >= 4
    static double sums[2];
    for (int index = 0; index < 2; index++)
        MPI_Allreduce_init(&out, &sums[index], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD,
                           MPI_INFO_NULL, &lasting_sums[index]);
    static double parts[4];
    if (rank == 1)
        MPI_Psend_init(parts, 4, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, MPI_INFO_NULL, &in_parts);
    else
        MPI_Precv_init(parts, 4, 1, MPI_DOUBLE, other, 2, MPI_COMM_WORLD, MPI_INFO_NULL, &in_parts);
#endif
}

int main(int argc, char **argv)
{
    int is_threaded = strcmp(argv[argc - 1], "threaded") == 0;
    MPI_Init_thread(&argc, &argv, is_threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    other = 1 - rank;
    set_up();
    delay = strtod(argv[1], NULL);
    int rounds = (int)strtol(argv[2], NULL, 10);
    moments = calloc(2 * (size_t)rounds, sizeof *moments);
    large = memset(malloc(2 * (size_t)LARGE), 1, 2 * (size_t)LARGE);
    for (int argument = 3; argument < argc; argument++) {
        for (size_t index = 0; index < sizeof patterns / sizeof *patterns; index++) {
            if (strcmp(argv[argument], patterns[index].name) == 0)
                run(argv[argument], patterns[index].step, rounds);
        }
    }
    MPI_File_close(&file);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
