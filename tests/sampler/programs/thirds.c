/* Computes, sleeps and reads a slow pipe for equal times, and prints how long each took. */
#include <unistd.h>

#include "../../work.h"

#define THIRD 0.6

static int pipe_ends[2];

DISTINCT static void compute(void)
{
    for (double end = seconds_on(CLOCK_MONOTONIC) + THIRD; seconds_on(CLOCK_MONOTONIC) < end;)
        multiply(50000);
}

DISTINCT static void sleep_a_while(void)
{
    for (int nap = 0; nap < 3; nap++)
        usleep((useconds_t)(1e6 * THIRD / 3));
}

DISTINCT static void read_slow_pipe(void)
{
    for (char byte; read(pipe_ends[0], &byte, 1) == 1;) {
    }
}

static void start_slow_writer(void)
{
    CHECK(pipe(pipe_ends) == 0);
    if (fork() == 0) {
        for (int piece = 0; piece < 3; piece++) {
            usleep((useconds_t)(1e6 * THIRD / 3));
            CHECK(write(pipe_ends[1], "x", 1) == 1);
        }
        _exit(0);
    }
    close(pipe_ends[1]);
}

static void measure(const char *name, void (*phase)(void))
{
    double start = seconds_on(CLOCK_MONOTONIC);
    phase();
    printf("%s %f\n", name, seconds_on(CLOCK_MONOTONIC) - start);
}

int main(void)
{
    measure("compute", compute);
    measure("sleep_a_while", sleep_a_while);
    start_slow_writer();
    measure("read_slow_pipe", read_slow_pipe);
}
