/* Spins by the clock in rounds of 4 ms, which is a whole number of the scheduler's ticks or a
 * part of one. Prints the CPU seconds of the round's first three quarters and of its last. */
#include "../../work.h"

#define DEFINE_SPIN(name)                                                                          \
    static double name##_seconds;                                                                  \
    DISTINCT static void name(double end)                                                          \
    {                                                                                              \
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);                                        \
        while (seconds_on(CLOCK_MONOTONIC) < end)                                                  \
            multiply(100);                                                                         \
        name##_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;                             \
    }

DEFINE_SPIN(longer)
DEFINE_SPIN(shorter)

int main(void)
{
    for (double round = seconds_on(CLOCK_MONOTONIC); longer_seconds + shorter_seconds < 1.5;) {
        longer(round + 0.003);
        shorter(round += 0.004);
    }
    printf("longer %f\nshorter %f\n", longer_seconds, shorter_seconds);
}
