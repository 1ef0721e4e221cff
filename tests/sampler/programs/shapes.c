/* shapes SHAPE [SECONDS]: works at the end of a stack of that shape. */
#include <signal.h>
#include <string.h>

#include "../../work.h"

static double seconds = 0.5;

DEFINE_WORK(innermost, seconds)

DISTINCT static void with_large_array(void)
{
    volatile char array[1 << 20];
    array[0] = 1;
    innermost();
    array[sizeof array - 1] = array[0];
}

DISTINCT static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        innermost();
    __asm__ volatile("");
}

static void recurse_deeply(void)
{
    descend(5000);
}

/* Every path through the two calls is another stack. */
DISTINCT static void branch(int depth)
{
    if (depth == 0) {
        multiply(20000);
    } else if (random() % 2) {
        branch(depth - 1);
        __asm__ volatile("# left");
    } else {
        branch(depth - 1);
        __asm__ volatile("# right");
    }
}

static void branch_at_random(void)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 3 * seconds)
        branch(900);
}

static void handle(int number)
{
    innermost();
    CHECK(number == SIGUSR1);
}

static void work_in_handler(void)
{
    static char stack[1 << 17];
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
}

static void read_the_clock(void)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds) {
        for (int count = 0; count < 10000; count++)
            seconds_on(CLOCK_MONOTONIC_COARSE);
    }
}

__asm__(".text\n"
        ".type jumps_away, @function\n"
        "jumps_away:\n"
        "    jmp jumped_to\n"
        ".size jumps_away, . - jumps_away\n"
        ".type jumped_to, @function\n"
        "jumped_to:\n"
        "    push %rbx\n"
        "    sub $96, %rsp\n"
        "1:  dec %rdi\n"
        "    jnz 1b\n"
        "    add $96, %rsp\n"
        "    pop %rbx\n"
        "    ret\n"
        ".size jumped_to, . - jumped_to\n"
        ".type starts_early, @function\n"
        "starts_early:\n"
        "    endbr64\n"
        "    .cfi_startproc\n"
        "1:  dec %rdi\n"
        "    jnz 1b\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size starts_early, . - starts_early\n");

void jumps_away(long count);
void starts_early(long count);

DISTINCT static void call_assembly(void)
{
    do {
        jumps_away(300000);
        starts_early(300000);
    } while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds);
}

int main(int count, char **arguments)
{
    const char *const names[] = {"array", "deep", "branching", "handler", "vdso", "assembly"};
    void (*const shapes[])(void) = {with_large_array, recurse_deeply, branch_at_random,
                                    work_in_handler,  read_the_clock, call_assembly};
    if (count > 2)
        seconds = atof(arguments[2]);
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        if (strcmp(arguments[1], names[index]) == 0)
            shapes[index]();
    }
}
