/* Hangs in the way that its argument names. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static int rank, size, word, other_word;

static void receive_early(void)
{
    if (rank == 0)
        MPI_Recv(&word, 1, MPI_INT, 1, 77, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* never sent */
    MPI_Barrier(MPI_COMM_WORLD);                                               /* never left */
}

/* On a communicator whose ranks run the other way, each sends to the next and nobody receives. */
static void send_in_a_ring(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Ssend(&word, 1, MPI_INT, (size - rank) % size, 5, reversed);
}

static void read_input(void)
{
    pause(); /* for ever */
}

/* Rank 0 seems to wait for rank 1, which waits for it. But that message has come. */
static void wait_for_a_sleeper(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Irecv(&word, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&other_word, 1, MPI_INT, 2, 2, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        MPI_Send(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
        MPI_Recv(&word, 1, MPI_INT, 0, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        read_input();
    }
}

static void poll_for_one_that_has_finished(void)
{
    for (int found = rank != 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* sonde spends much of such a loop in noting the partners anew. */
static void poll_many_requests(void)
{
    MPI_Request requests[16];
    int words[16], which;
    for (int tag = 0; tag < 16; tag++)
        MPI_Irecv(&words[tag], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[tag]);
    for (int found = 0; !found;)
        MPI_Testany(16, requests, &which, &found, MPI_STATUS_IGNORE);
}

/* The odd ranks are one side. Rank 0 waits for the last of them, which waits for the even ones. */
static void cross_a_bridge(void)
{
    MPI_Comm side, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &bridge);
    if (rank == 0)
        MPI_Recv(&word, 1, MPI_INT, size / 2 - 1, 6, bridge, MPI_STATUS_IGNORE);
    MPI_Barrier(bridge);
}

static void *receive_tag(void *tag)
{
    MPI_Recv(&(int){0}, 1, MPI_INT, 1 - rank, *(int *)tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void receive_in_threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, receive_tag, &(int){2});
    receive_tag(&(int){1});
}

int main(int argc, char **argv)
{
    int is_threaded = strcmp(argv[1], "threads") == 0;
    MPI_Init_thread(&argc, &argv, is_threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "receive") == 0)
        receive_early();
    else if (strcmp(argv[1], "ring") == 0)
        send_in_a_ring();
    else if (strcmp(argv[1], "sleeper") == 0)
        wait_for_a_sleeper();
    else if (strcmp(argv[1], "poll") == 0)
        poll_for_one_that_has_finished();
    else if (strcmp(argv[1], "requests") == 0)
        poll_many_requests();
    else if (strcmp(argv[1], "bridge") == 0)
        cross_a_bridge();
    else if (is_threaded)
        receive_in_threads();
    return MPI_Finalize();
}
