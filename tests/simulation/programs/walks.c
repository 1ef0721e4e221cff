/* Walks over a working set of the given size, in several ways and from several callers. */
#include <stdio.h>
#include <stdlib.h>

enum {
    LINE = 64,
    ROUNDS = 60,
    STEPS = 20000
};

#define CALLED __attribute__((noipa)) static

static volatile char *data;
static size_t lines, position;
static unsigned long state = 1;

CALLED void sweep(long steps)
{
    size_t line = position;
    for (long step = 0; step < steps; step++) {
        data[line * LINE] = 1;
        line = line + 1 < lines ? line + 1 : 0;
    }
    position = line;
}

CALLED int probe(long steps, size_t range)
{
    int sum = 0;
    for (long step = 0; step < steps; step++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        sum += data[((state >> 32) * range >> 32) * LINE];
    }
    return sum;
}

CALLED int far(void)
{
    sweep(STEPS);
    return probe(STEPS, lines) + 1;
}

CALLED int near(void)
{
    sweep(STEPS / 10);
    return probe(4 * STEPS, 160) + 1;
}

int main(int count, char **arguments)
{
    lines = strtoul(arguments[count - 1], NULL, 10) / LINE;
    data = calloc(lines, LINE);
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += far() + near();
    printf("%d\n", sum);
    return 0;
}
