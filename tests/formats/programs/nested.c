/* For perf to sample: a thread, a child, a deep stack, and the vDSO. Each takes about 40 ms. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../work.h"

#define WITHOUT_FRAME_POINTER __attribute__((optimize("omit-frame-pointer")))

static volatile long spins;

WITHOUT_FRAME_POINTER DISTINCT static void leaf(void)
{
    multiply(2000000); /* hot */
    spins++;
}

DISTINCT static void middle(void)
{
    for (int count = 0; count < 20; count++)
        leaf();
}

DISTINCT static void deep(int depth)
{
    volatile char room[1000];
    room[0] = 0;
    if (depth > 0)
        deep(depth - 1);
    else
        multiply(40000000);
    room[1] = room[0];
}

DISTINCT static void read_clock(void)
{
    for (int count = 0; count < 1500000; count++)
        seconds_on(CLOCK_MONOTONIC);
}

DISTINCT static void *in_thread(void *unused)
{
    middle();
    spins++;
    return unused;
}

DISTINCT static void in_child(void)
{
    middle();
    _exit(0);
}

int main(void)
{
    pthread_t thread;
    middle();
    CHECK(pthread_create(&thread, NULL, in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    if (fork() == 0)
        in_child();
    CHECK(wait(NULL) > 0);
    deep(20);
    read_clock();
    return 0;
}
