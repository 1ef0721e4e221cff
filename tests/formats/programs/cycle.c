/* Most of the time is below the member of a cycle that main does not call. */
#include "../../work.h"

DISTINCT static void heavy(void)
{
    for (volatile int step = 0; step < 20000000; step++) {
    }
}

static void odd(int depth);

DISTINCT static void even(int depth)
{
    if (depth > 0)
        odd(depth - 1);
}

DISTINCT static void odd(int depth)
{
    heavy();
    even(depth - 1);
}

int main(void)
{
    even(20);
}
