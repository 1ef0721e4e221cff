/* One call of `step` is the costlier, and the other has most of its self cost. */
#include "../../work.h"

void step(long own, long others);

#ifndef DRIVER
static volatile long sink;

DISTINCT static void below(long times)
{
    while (times-- > 0)
        sink++;
}

DISTINCT void step(long own, long others)
{
    while (own-- > 0)
        sink++;
    below(others);
    sink = 0;
}
#endif

int main(int count, char **words)
{
    long unit = count > 1 ? strtol(words[1], NULL, 10) : 0;
    step(9 * unit, 0);     /* by itself */
    step(unit, 30 * unit); /* through another */
    return 0;
}
