/* Starts at main, without the C library's start-up, so that its exact profile is small. */
#include <unistd.h>

static volatile double sink;

__attribute__((noinline)) static void work(int steps)
{
    for (int step = 0; step < steps; step++)
        sink = sink * 0.5 + 1;
}

int main(void)
{
    for (volatile int round = 0; round < 3; round++)
        work(round);
    _exit(0);
}
