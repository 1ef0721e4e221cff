/* Faults in each kind of translated instruction, and prints what the handler sees. */
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    PAGE = 4096
};

_Alignas(PAGE) char pages[2 * PAGE];
static sigjmp_buf escape;
static char *expected_pc;
static int resumes;
void (*null_function)(char *);

/* Each sets rax, rcx and the carry flag, and then faults at its second label. */
#define CASE(name, before, instruction)                                                            \
    void name(char *forbidden);                                                                    \
    extern char name##_at[];                                                                       \
    __asm__(".text; .type " #name ", @function; " #name ": mov $11, %eax; mov $22, %ecx;" before   \
            "; stc; " #name "_at: " instruction "; ret")

CASE(load, "", "mov (%rdi), %rax");
CASE(relative, "", "mov pages + 4096(%rip), %rdx");
CASE(jump, "", "jmp *(%rdi)");
CASE(call, "", "call *(%rdi)");
CASE(push, "lea 8(%rdi), %rsp", "call load");
CASE(back, "mov %rdi, %rsp", "ret");
CASE(fill, "sub $10, %rdi", "rep stosb");
CASE(divide, "xor %esi, %esi; xor %edx, %edx", "div %esi");
CASE(undefined, "", "ud2");
CASE(invalid, "", ".byte 0x06");
CASE(privileged, "", "hlt");
CASE(float_trap, "pxor %xmm1, %xmm1", "divsd %xmm1, %xmm1");
CASE(breakpoint, "", "int3; nop");

static void on_fault(int signal, siginfo_t *info, void *context)
{
    const greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    char *address = info->si_addr;
    printf("signal %d code %d trap %lld pc %+ld", signal, info->si_code, saved[REG_TRAPNO],
           (char *)saved[REG_RIP] - expected_pc);
    printf(" at pc %d at page %d", address == expected_pc, address == pages + PAGE);
    if (expected_pc && expected_pc != pages + PAGE)
        printf(" rax %lld rcx %lld carry %lld", saved[REG_RAX], saved[REG_RCX], saved[REG_EFL] & 1);
    puts("");
    if (!resumes)
        siglongjmp(escape, 1);
    mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
}

static void try(void (*function)(char *), char *pc)
{
    expected_pc = pc;
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    if (!sigsetjmp(escape, 1)) {
        feenableexcept(FE_INVALID);
        function(pages + PAGE);
    }
}

#define TRY(name) try(name, name##_at)

int main(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const int signals[] = {SIGSEGV, SIGILL, SIGFPE, SIGTRAP};
    for (size_t index = 0; index < sizeof signals / sizeof *signals; index++)
        sigaction(signals[index], &action, NULL);

    for (int round = 0; round < 2; round++) {
        TRY(load), TRY(relative), TRY(jump), TRY(call), TRY(push), TRY(back), TRY(fill);
        TRY(divide), TRY(undefined), TRY(invalid), TRY(privileged), TRY(float_trap);
        TRY(breakpoint);
        try((void (*)(char *))(pages + PAGE), pages + PAGE);
        try(null_function, NULL);
    }
    resumes = 1;
    TRY(load), TRY(relative), TRY(fill);
    return 0;
}
