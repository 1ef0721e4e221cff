/* Work in known proportions: below a deep recursion, through inlined code, and asleep.
 * Usage: stacks ROUNDS */
#include <stdlib.h>
#include <time.h>

enum {
    DEPTH = 5000
};

static volatile unsigned long sink;

__attribute__((noipa)) static void spin(long rounds)
{
    for (long round = 0; round < rounds; round++)
        sink += round; /* </script><b>the loop</b> */
}

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noipa)) static void descend(int depth, long rounds)
{
    if (depth > 1)
        descend(depth - 1, rounds);
    else
        spin(rounds);
    sink++;
}

__attribute__((always_inline)) static inline void folded_in(long rounds)
{
    spin(rounds);
    sink++;
}

int main(int count, char **words)
{
    long rounds = count > 1 ? strtol(words[1], NULL, 10) : 1;
    folded_in(3 * rounds);
    descend(DEPTH, rounds);
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    return 0;
}
