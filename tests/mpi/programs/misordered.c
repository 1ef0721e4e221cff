/* Rank 0 has two receives under way for the two messages of rank 1, and sonde learns of the second
 * receive first. It prints how long the last racing one went on after its send. */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "../../work.h"

extern __thread void (*after_post)(void);

static sem_t first_is_posted, second_is_posted, first_has_ended;
static double after_send;

/* Each message says when it was sent. The second comes long after the first has been received. */
static void send_two(int tag)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(&(double){seconds_on(CLOCK_MONOTONIC)}, 1, MPI_DOUBLE, 0, tag, MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(200000);
    MPI_Send(&(double){seconds_on(CLOCK_MONOTONIC)}, 1, MPI_DOUBLE, 0, tag, MPI_COMM_WORLD);
}

static void ask(void)
{
    MPI_Send(NULL, 0, MPI_BYTE, 1, 9, MPI_COMM_WORLD);
}

static void let_other_overtake(void)
{
    sem_post(&first_is_posted);
    sem_wait(&second_is_posted);
}

static void *receive_first(void *unused)
{
    MPI_Request request;
    double sent;
    after_post = let_other_overtake;
    MPI_Irecv(&sent, 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, &request);
    ask();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sem_post(&first_has_ended);
    return unused;
}

DISTINCT static void receive_timed(MPI_Request *request, const double *sent)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    after_send = seconds_on(CLOCK_MONOTONIC) - *sent;
}

DISTINCT static void receive_untimed(MPI_Request *request, const double *sent)
{
    (void)sent;
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void race(void (*receive_second)(MPI_Request *, const double *))
{
    MPI_Request request;
    double sent;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, receive_first, NULL) == 0);
    sem_wait(&first_is_posted);
    MPI_Irecv(&sent, 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, &request);
    sem_post(&second_is_posted);
    sem_wait(&first_has_ended);
    ask();
    receive_second(&request, &sent);
    pthread_join(thread, NULL);
}

DISTINCT static void wild_first(void)
{
    MPI_Request requests[2];
    double sent[2];
    MPI_Irecv(&sent[0], 1, MPI_DOUBLE, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&sent[1], 1, MPI_DOUBLE, 1, 2, MPI_COMM_WORLD, &requests[1]);
    for (int index = 0; index < 2; index++) {
        ask();
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
    }
}

/* No receive ends before the send that it is paired with, so the times do not show the swap. */
DISTINCT static void wild_last(void)
{
    MPI_Request request;
    double sent[2];
    MPI_Irecv(&sent[0], 1, MPI_DOUBLE, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &request);
    ask();
    ask();
    MPI_Recv(&sent[1], 1, MPI_DOUBLE, 1, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        send_two(1);
        send_two(1);
        send_two(2);
        send_two(3);
        return MPI_Finalize();
    }
    sem_init(&first_is_posted, 0, 0);
    sem_init(&second_is_posted, 0, 0);
    sem_init(&first_has_ended, 0, 0);
    /* The first race shows sonde that several threads post this receive. */
    race(receive_untimed);
    race(receive_timed);
    wild_first();
    wild_last();
    printf("%f\n", after_send);
    return MPI_Finalize();
}
