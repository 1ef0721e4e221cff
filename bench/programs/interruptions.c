/* Reads the clock for some seconds, and prints the share of them that interruptions took. A long
 * gap is the scheduler's doing, and is left out. */
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void)
{
    double interrupted = 0, undisturbed = 0;
    for (double before = now(); undisturbed < 2;) {
        double after = now();
        double gap = after - before;
        if (gap < 0.5e-6)
            undisturbed += gap;
        else if (gap < 500e-6)
            interrupted += gap;
        before = after;
    }
    printf("interrupted: %f\n", interrupted / undisturbed);
}
