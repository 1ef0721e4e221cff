// Leaves functions without returning. In each scenario `inside` burns 1,000 rounds a call and its
// caller then burns 100,000, which must not be charged to the calls that were left.
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ucontext.h>

#include "burn.h"

static sigjmp_buf escape;
static ucontext_t scheduler, coroutines[2];
static void (*way_out)();

static void by_exception()
{
    throw 1;
}

static void by_longjmp()
{
    siglongjmp(escape, 1);
}

static void by_signal()
{
    (void)raise(SIGUSR1);
}

extern "C" {

APART void inside()
{
    burn(1000);
    way_out();
    __asm__ volatile("");
}

APART void between()
{
    inside();
    __asm__ volatile("");
}

APART void leaving()
{
    for (volatile int round = 0; round < 10; round++) {
        try {
            if (!sigsetjmp(escape, 1))
                between();
        } catch (int) {
        }
        burn(100000);
    }
}

APART void returning_handler(int /*signal*/)
{
    burn(100000);
    __asm__ volatile("");
}

APART void yielding(int number)
{
    burn(number ? 30000 : 10000);
    swapcontext(&coroutines[number], &scheduler);
    __asm__ volatile("");
}

APART void coroutine(int number)
{
    for (;;)
        yielding(number);
}

APART void scheduling()
{
    // One stack lies within this frame, and one outside.
    char near[1 << 15];
    static char far[1 << 15];
    for (int number = 0; number < 2; number++) {
        getcontext(&coroutines[number]);
        coroutines[number].uc_stack = {number ? far : near, 0, sizeof near};
        makecontext(&coroutines[number], reinterpret_cast<void (*)()>(coroutine), 1, number);
    }
    for (int round = 0; round < 20; round++) {
        swapcontext(&scheduler, &coroutines[round % 2]);
        burn(100000);
    }
}
}

int main(int /*count*/, char **arguments)
{
    const char *scenario = arguments[1];
    static char signal_stack[1 << 16];
    const stack_t alternate = {signal_stack, 0, sizeof signal_stack};
    sigaltstack(&alternate, nullptr);
    struct sigaction action = {};
    action.sa_flags = strstr(scenario, "alternate") ? SA_ONSTACK : 0;
    action.sa_handler =
        strstr(scenario, "returning") ? returning_handler : [](int) { by_longjmp(); };
    sigaction(SIGUSR1, &action, nullptr);
    way_out = strstr(scenario, "exception") ? by_exception
              : strstr(scenario, "handler") ? by_signal
                                            : by_longjmp;
    if (strstr(scenario, "coroutines"))
        scheduling();
    else
        leaving();
    return 0;
}
