/* Start-up, a sleep and a time loop, with nothing to say so. It prints when the loop began. */
#include <dlfcn.h>
#include <unistd.h>

#include "../../work.h"

DEFINE_WORK(read_input, 0.25)
DEFINE_WORK(dynamics, 0.006)
DEFINE_WORK(physics, 0.004)

static volatile double state = 1;

/* The registers that hold its arguments must survive --phase-at. */
DISTINCT double step(double first, double second, long number)
{
    dynamics();
    physics();
    return first * second + (double)number;
}

ALWAYS_INLINE void finish(void)
{
    for (int index = 0; index < 100000; index++)
        state = state * 0.5 + 1;
}

int main(int count, char **words)
{
    double start = seconds_on(CLOCK_MONOTONIC), sum = 0;
    read_input();
    double read = seconds_on(CLOCK_MONOTONIC);
    usleep(200000);
    double slept = seconds_on(CLOCK_MONOTONIC);
    for (long number = 0; number < 40; number++)
        sum += step(state, 3, number);
    CHECK(sum == 40 * 3 + 780);
    finish();
    if (count > 1)
        ((void (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "plug_in"))();
    printf("%f %f %f\n", read - start, slept - start, seconds_on(CLOCK_MONOTONIC) - start);
    return 0;
}
