/* Makes the client requests of callgrind.h. Each function runs in one state only. */
#include <stdio.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static volatile int sink;

#define DEFINE_STEP(name)                                                                          \
    static void name(void)                                                                         \
    {                                                                                              \
        for (int round = 0; round < __LINE__; round++)                                             \
            sink++;                                                                                \
    }

DEFINE_STEP(zeroed)
DEFINE_STEP(first)
DEFINE_STEP(second)
DEFINE_STEP(stopped)
DEFINE_STEP(started)
DEFINE_STEP(toggled_off)
DEFINE_STEP(toggled_on)

int main(void)
{
    zeroed();
    CALLGRIND_ZERO_STATS;
    first();
    CALLGRIND_DUMP_STATS_AT("the first part");
    printf("%u %d\n", RUNNING_ON_VALGRIND, access("out.1", R_OK));
    second();
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
    stopped();
    CALLGRIND_START_INSTRUMENTATION;
    started();
    for (int round = 0; round < 1000; round++) {
        CALLGRIND_TOGGLE_COLLECT;
        toggled_off();
        CALLGRIND_TOGGLE_COLLECT;
        toggled_on();
    }
    return 0;
}
