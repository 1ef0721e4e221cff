/* Spends its time at the end of ever new random paths, so that nearly every sample adds a whole
 * stack to the tree. Usage: wide_tree DEPTH KINDS SECONDS     KINDS of function, from 1 to 8 */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static unsigned long state;
static unsigned long kinds;
static volatile unsigned long sink;

static void (*steps[8])(long depth);

__attribute__((always_inline)) static inline void go_on(long depth)
{
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    if (depth > 0)
        steps[(state >> 40) % kinds](depth - 1);
    for (int round = 0; round < (depth > 0 ? 1 : 20000); round++)
        sink++;
}

/* A sampled stack keeps about a thousand real frames, so inlined ones make up the depth. */
#define LAYER(name, inner)                                                                         \
    __attribute__((always_inline)) static inline void name(long depth)                             \
    {                                                                                              \
        inner(depth);                                                                              \
    }

LAYER(first_layer, go_on)
LAYER(second_layer, first_layer)
LAYER(third_layer, second_layer)

#define STEP(number)                                                                               \
    __attribute__((noipa)) static void step_##number(long depth)                                   \
    {                                                                                              \
        third_layer(depth);                                                                        \
    }

STEP(0)
STEP(1)
STEP(2)
STEP(3)
STEP(4)
STEP(5)
STEP(6)
STEP(7)

static void (*steps[8])(long depth) = {step_0, step_1, step_2, step_3,
                                       step_4, step_5, step_6, step_7};

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    state = (unsigned long)getpid();
    kinds = strtoul(words[2], NULL, 10);
    double seconds = strtod(words[3], NULL);
    while ((double)clock() / CLOCKS_PER_SEC < seconds)
        go_on(strtol(words[1], NULL, 10));
    return 0;
}
