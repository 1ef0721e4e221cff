/* One rank uses MPI 4 where the library has it, as portable programs do, and then talks to itself
 * from several threads at once. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

enum {
    THREADS = 3,
    ROUNDS = 200
};

#if MPI_VERSION < 4
int MPI_Allreduce_c(const void *, void *, MPI_Count, MPI_Datatype, MPI_Op, MPI_Comm);
#endif
#pragma weak MPI_Allreduce_c

static void *talk(void *argument)
{
    int tag = (int)(long)argument, out[THREADS] = {0}, in[THREADS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(in, THREADS, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, tag + 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int level, out[5] = {7}, in[5];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (MPI_Allreduce_c)
        MPI_Allreduce_c(out, in, 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Allreduce(out, in, 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#if MPI_VERSION >= 4
    MPI_Request request;
    MPI_Allreduce_init(out, in, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#endif

    pthread_t threads[THREADS];
    for (long index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, talk, (void *)index);
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    MPI_Finalize();
    printf("%d\n", in[0]);
    return 0;
}
