/* Usage: allocations CALLS LIVE. Allocates so many small blocks, of which the last LIVE are kept.
 * Prints the processor time of a malloc and its free, in nanoseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    size_t calls = strtoul(arguments[1], NULL, 10), live = strtoul(arguments[2], NULL, 10);
    void *volatile *blocks = calloc(live, sizeof *blocks);
    double start = cpu_nanoseconds();
    for (size_t call = 0, slot = 0; call < calls; call++, slot = slot + 1 < live ? slot + 1 : 0) {
        free(blocks[slot]);
        blocks[slot] = malloc(16 + call % 8 * 8);
    }
    printf("pair %.2f\n", (cpu_nanoseconds() - start) / (double)calls);
    return 0;
}
