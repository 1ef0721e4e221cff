/* Computes, sleeps and computes again, argv[1] seconds each. Prints when each began and ended, and
 * the longest stall. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

static volatile int finished;

__attribute__((noinline)) void before(double seconds)
{
    spin(seconds);
    finished = 1;
}

__attribute__((noinline)) void after(double seconds)
{
    spin(seconds);
    finished = 2;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
    printf("%f ", now());
    before(seconds);
    printf("%f ", now());
    usleep((useconds_t)(seconds * 1e6));
    printf("%f ", now());
    after(seconds);
    printf("%f %f\n", now(), longest_stall);
    return 0;
}
