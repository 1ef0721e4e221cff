/* Single-steps `workload` of the library in argv[1], and at every instruction compares the unwinder
 * with the true stack: glibc's backtrace at the start, plus the calls that were seen to happen.
 * argv[2] shifts the stack by so many bytes from an alignment that is the same in every run. */
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "own_target.h"

enum {
    TRAP_FLAG = 0x100,
    RED_ZONE = 128,
    LONGEST_INSTRUCTION = 15,
    PAGE = 4096,
    CAPACITY = 256
};

struct score {
    long complete, lost, wrong;
};

static struct {
    uintptr_t address, slot;
} calls[CAPACITY];
static size_t call_count, initial_count;
static uintptr_t last_pc, last_sp;
static volatile bool started;
static struct unwinder *unwinder;
static struct unwind_target target;
static struct score all_registers, sp_and_pc;

static void track_calls(uintptr_t pc, uintptr_t sp)
{
    while (call_count > initial_count && calls[call_count - 1].slot < sp)
        call_count--;
    uintptr_t top = *(const uintptr_t *)sp;
    if (sp == last_sp - sizeof top && top - last_pc - 1 < LONGEST_INSTRUCTION && pc != top) {
        calls[call_count].address = top - 1;
        calls[call_count++].slot = sp;
    }
    last_pc = pc;
    last_sp = sp;
}

static void complain(const char *what, const char *mode, uintptr_t pc)
{
    Dl_info info = {0};
    dladdr((void *)pc, &info);
    fprintf(stderr, "%s with %s at %s+%#lx\n", what, mode, info.dli_fname,
            pc - (uintptr_t)info.dli_fbase);
}

static void judge(const struct unwind_registers *registers, struct score *score, const char *mode)
{
    static struct unwind_frame frames[CAPACITY];
    struct unwind_stack stack = {.frames = frames, .capacity = CAPACITY};
    bool complete = unwind(unwinder, &target, registers, &stack) == UNWIND_ROOT;
    bool right = frames[0].address == registers->value[UNWIND_PC] &&
                 (complete ? stack.count == call_count + 1 : stack.count <= call_count);
    for (size_t i = 1; right && i < stack.count; i++)
        right = frames[i].address == calls[call_count - i].address;
    long *count = !right ? &score->wrong : complete ? &score->complete : &score->lost;
    if (++*count <= 10 && count != &score->complete)
        complain(right ? "lost" : "wrong", mode, registers->value[UNWIND_PC]);
}

static void on_step(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)info;
    struct unwind_registers registers;
    unwind_registers_from_context(&registers, context);
    uintptr_t pc = registers.value[UNWIND_PC], sp = registers.value[UNWIND_SP];
    track_calls(pc, sp);
    if (call_count == initial_count) {
        if (started)
            ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    started = true;
    target.direct_start = sp - RED_ZONE;
    judge(&registers, &all_registers, "all registers");
    unwind_registers_from_sp_and_pc(&registers, sp, pc);
    judge(&registers, &sp_and_pc, "sp and pc");
}

static __attribute__((noinline)) void step_through(void (*workload)(void))
{
    void *addresses[CAPACITY];
    for (int i = backtrace(addresses, CAPACITY) - 1; i > 0; i--)
        calls[call_count++].address = (uintptr_t)addresses[i] - 1;
    initial_count = call_count;
    __asm__ volatile("pushf; orq %0, (%%rsp); popf; nop" : : "i"(TRAP_FLAG) : "memory");
    workload();
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    if (!library)
        return fprintf(stderr, "%s\n", dlerror());
    void (*prepare)(void) = (void (*)(void))dlsym(library, "prepare");
    if (prepare)
        prepare();
    void *first;
    backtrace(&first, 1); /* loads libgcc */
    unwinder = calloc(1, unwinder_size());
    target = own_target();
    target.direct_end = (uintptr_t)argv;
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);

    volatile char *shift = alloca(((uintptr_t)&first - atoi(argv[2])) % PAGE + PAGE);
    *shift = 0;
    step_through((void (*)(void))dlsym(library, "workload"));
    printf("%ld %ld %ld\n", all_registers.complete, all_registers.lost, all_registers.wrong);
    printf("%ld %ld %ld\n", sp_and_pc.complete, sp_and_pc.lost, sp_and_pc.wrong);
    return 0;
}
