/* Keeps vector and x87 registers and a rounding mode live for long enough to be interrupted. */
#include <cpuid.h>
#include <fenv.h>

#include "../../work.h"

enum {
    LANES = 64
};

DISTINCT static long double compute(double seed)
{
    double lanes[LANES] = {0};
    long double extended = 0;
    for (int step = 1; step < 20000; step++) {
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = lanes[lane] * 0.999 + seed * lane;
        extended += 1.0L / step;
    }
    for (int lane = 0; lane < LANES; lane++)
        extended += lanes[lane];
    return extended;
}

int main(void)
{
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid(1, &a, &b, &c, &d);
    printf("model %x, features %x %x", a, c, d);
    __get_cpuid_count(7, 0, &a, &b, &c, &d);
    printf(" %x %x\n", b, c);

    fesetround(FE_UPWARD);
    volatile double seed = 0.1;
    long double first = compute(seed);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.2)
        CHECK(compute(seed) == first);
    printf("every round gave the same: %La\n", first);
}
