/* Two phases, whose numbers of calls are the arguments. A call makes 100,000 dependent additions
 * and multiplications. */
#include <stdlib.h>

enum {
    TURNS = 10
};

static volatile double sink = 1;

static inline __attribute__((always_inline)) double work(double value)
{
    for (int step = 0; step < 100000; step++)
        value = value * 0.5 + 3;
    return value;
}

__attribute__((noinline)) static void steady(void)
{
    sink = work(sink);
}

__attribute__((noinline)) static void varying(void)
{
    sink = -work(sink);
}

int main(int count, char **arguments)
{
    int steady_calls = count > 2 ? atoi(arguments[1]) : 0;
    int varying_calls = count > 2 ? atoi(arguments[2]) : 0;
    /* In turns, so that a machine whose speed changes affects both alike. */
    for (int turn = 0; turn < TURNS; turn++) {
        for (int call = 0; call < steady_calls / TURNS; call++)
            steady();
        for (int call = 0; call < varying_calls / TURNS; call++)
            varying();
    }
    return 0;
}
