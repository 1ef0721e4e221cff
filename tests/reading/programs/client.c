/* Spends 1, 2, 3 and 4 tenths in a callback, a header, and a library from two places.
 * Usage: client PASSES [ROUNDS] */
#include <stdlib.h>

#include "vendor.h"

__attribute__((noinline)) static void called_back(long passes)
{
    SPIN(passes);
}

__attribute__((noinline)) static void step_one(long passes)
{
    vendor_repeat(called_back, passes / 10, 10); /* the callback */
    vendor_inlined(2 * passes);                  /* the header */
    vendor_work(3 * passes);                     /* the first */
}

__attribute__((noinline)) static void step_two(long passes)
{
    vendor_work(4 * passes); /* the second */
}

int main(int count, char **words)
{
    long passes = strtol(words[1], NULL, 10);
    for (long rounds = count > 2 ? strtol(words[2], NULL, 10) : 1; rounds > 0; rounds--) {
        step_one(passes); /* one */
        step_two(passes); /* two */
    }
    return 0;
}
