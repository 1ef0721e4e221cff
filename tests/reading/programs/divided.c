/* Computes, sleeps and writes, and prints how long each took. One more thread only sleeps. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "../../work.h"

static void *sleep_on(void *unused)
{
    pause();
    return unused;
}

__attribute__((noinline)) static void read_slowly(void)
{
    char byte;
    CHECK(read(open("slow", O_RDONLY), &byte, 1) == 1);
}

int main(void)
{
    pthread_t sleeper;
    CHECK(pthread_create(&sleeper, NULL, sleep_on, NULL) == 0);
    double start = seconds_on(CLOCK_MONOTONIC);
    work(0.15);
    double computed = seconds_on(CLOCK_MONOTONIC);
    usleep(450000);
    double slept = seconds_on(CLOCK_MONOTONIC);
    read_slowly();
    printf("%f %f %f\n", computed - start, slept - computed, seconds_on(CLOCK_MONOTONIC) - slept);
    return 0;
}
