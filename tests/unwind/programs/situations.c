/* Unwinds in the situation that argv[1] names, and prints the verdict, the number of frames omitted
 * and the function of each frame. Link with -rdynamic. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "own_target.h"

#define SEPARATE __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("")

enum {
    CAPACITY = 6000
};

static struct unwinder *unwinder;
static struct unwind_target target;
static struct unwind_frame frames[CAPACITY];
static struct unwind_stack stack = {.frames = frames, .capacity = CAPACITY};
static char other_stack[1 << 17];

SEPARATE void report(void)
{
    static const char *const verdicts[] = {
        [UNWIND_ROOT] = "root", [UNWIND_LOST] = "lost", [UNWIND_TOO_DEEP] = "too-deep"};
    struct unwind_registers registers;
    static ucontext_t here;
    getcontext(&here);
    unwind_registers_from_context(&registers, &here);
    const char *verdict = verdicts[unwind(unwinder, &target, &registers, &stack)];
    printf("%s %zu", verdict, stack.omitted);
    for (size_t i = 0; i < stack.count; i++) {
        Dl_info info = {0};
        dladdr((void *)frames[i].address, &info);
        printf(" %s", frames[i].module == UNWIND_NO_MODULE ? "generated"
                      : info.dli_sname                     ? info.dli_sname
                                                           : "?");
    }
    exit(0);
}

SEPARATE void recurse(long depth)
{
    static void (*volatile innermost)(void) = report;
    if (depth > 1)
        recurse(depth - 1);
    else
        innermost();
    NO_TAIL_CALL;
}

SEPARATE void handler(int signal_number)
{
    if (signal_number == SIGILL)
        raise(SIGUSR1);
    report();
}

/* The signal arrives at a function's first byte, where pc - 1 is in another function. */
SEPARATE __attribute__((naked)) void illegal(void)
{
    __asm__("ud2");
}

static void take_signals(void)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaction(SIGILL, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    illegal();
}

SEPARATE void *begin(void *unused)
{
    recurse(1);
    return unused;
}

static void run_coroutine(void)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    makecontext(&context, (void (*)(void))begin, 0);
    setcontext(&context);
}

static void run_generated_code(void)
{
    /* push %rbx; call *%rdi; pop %rbx; ret */
    static const uint8_t code[] = {0x53, 0xff, 0xd7, 0x5b, 0xc3};
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    ((void (*)(void (*)(void)))page)(report);
}

static uintptr_t random_pointer(void)
{
    const struct unwind_module *module = &modules[random() % module_count];
    switch (random() % 4) {
    case 0:
        return (uintptr_t)random() << 33 ^ (uintptr_t)random();
    case 1:
        return (uintptr_t)other_stack + random() % sizeof other_stack / 8 * 8;
    default:
        return module->start + random() % (module->end - module->start);
    }
}

/* Random registers, on a stack of random pointers. Prints how many walks gave their first frame. */
static void walk_rubbish(long count)
{
    for (size_t i = 0; i < sizeof other_stack; i += sizeof(uintptr_t))
        memcpy(other_stack + i, &(uintptr_t){random_pointer()}, sizeof(uintptr_t));
    long right = 0;
    for (long i = 0; i < count; i++) {
        struct unwind_registers registers = {.known = (1U << UNWIND_REGISTER_COUNT) - 1};
        for (int number = 0; number < UNWIND_REGISTER_COUNT; number++)
            registers.value[number] = random_pointer();
        unwind(unwinder, &target, &registers, &stack);
        right += stack.count >= 1 && frames[0].address == registers.value[UNWIND_PC];
    }
    printf("%ld", right);
}

int main(int argc, char **argv)
{
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    pthread_t thread;
    unwinder = calloc(1, unwinder_size());
    target = own_target();
    if (strcmp(argv[1], "recursion") == 0)
        recurse(number);
    else if (strcmp(argv[1], "signals") == 0)
        take_signals();
    else if (strcmp(argv[1], "coroutine") == 0)
        run_coroutine();
    else if (strcmp(argv[1], "generated") == 0)
        run_generated_code();
    else if (strcmp(argv[1], "rubbish") == 0)
        walk_rubbish(number);
    else if (pthread_create(&thread, NULL, begin, NULL) == 0)
        pthread_join(thread, NULL);
    return 0;
}
