/* Works for over a second in one function and then in another, with a nap of argv[1] microseconds
 * after every 5 ms. Prints the CPU seconds of each. */
#include <unistd.h>

#include "../../work.h"

#define DEFINE_PHASE(name, pieces)                                                                 \
    DISTINCT static void name(long nap)                                                            \
    {                                                                                              \
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);                                        \
        for (int piece = 0; piece < (pieces); piece++) {                                           \
            work(0.005);                                                                           \
            if (nap > 0)                                                                           \
                usleep(nap);                                                                       \
        }                                                                                          \
        printf(#name " %f\n", seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);                        \
    }

DEFINE_PHASE(early, 210)
DEFINE_PHASE(late, 90)

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    early(strtol(argv[1], NULL, 10));
    late(strtol(argv[1], NULL, 10));
}
