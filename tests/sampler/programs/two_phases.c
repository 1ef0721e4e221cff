/* Works for argv[1] pieces of some 5 ms in one function and then for half as many in another, with
 * a nap of argv[2] microseconds after each. Prints the CPU seconds of each. */
#include <unistd.h>

#include "../../work.h"

enum {
    MULTIPLICATIONS = 6000000
};

#define DEFINE_PHASE(name)                                                                         \
    DISTINCT static void name(long pieces, long nap)                                               \
    {                                                                                              \
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);                                        \
        for (long piece = 0; piece < pieces; piece++) {                                            \
            multiply(MULTIPLICATIONS);                                                             \
            if (nap > 0)                                                                           \
                usleep(nap);                                                                       \
        }                                                                                          \
        printf(#name " %f\n", seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);                        \
    }

DEFINE_PHASE(early)
DEFINE_PHASE(late)

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    long pieces = strtol(argv[1], NULL, 10), nap = strtol(argv[2], NULL, 10);
    early(pieces, nap);
    late(pieces / 2, nap);
}
