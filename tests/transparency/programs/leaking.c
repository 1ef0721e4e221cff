/* Loses one block. Another is held only in a register of a sleeping thread. Given an argument, a
 * thread that is still busy at the end loses one too. */
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../work.h"

static volatile int is_holding, has_lost;

DISTINCT static void wipe_stack(void)
{
    volatile char area[1 << 14];
    for (size_t index = 0; index < sizeof area; index++)
        area[index] = 0;
}

/* Its address stays far below the live stack. */
DISTINCT static void lose(void)
{
    void *volatile deep[4096];
    deep[0] = malloc(1234);
    CHECK(deep[0]);
    wipe_stack(); /* Of what malloc left there. */
}

/* The exact engine answers this call itself. */
static void *lose_and_keep_calling(void *unused)
{
    lose();
    for (stack_t stack; sigaltstack(NULL, &stack) == 0;)
        has_lost = 1;
    return unused;
}

static void *hold(void *unused)
{
    void *block = malloc(77);
    wipe_stack();
    __asm__ volatile("movl $1, %1; 1: mov %2, %%eax; syscall; jmp 1b"
                     : "+b"(block), "=m"(is_holding)
                     : "i"(SYS_pause));
    return unused;
}

int main(int count, char **arguments)
{
    (void)arguments;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, hold, NULL) == 0);
    if (count > 1)
        CHECK(pthread_create(&thread, NULL, lose_and_keep_calling, NULL) == 0);
    while (!is_holding || (count > 1 && !has_lost))
        usleep(1000);
    usleep(50000);
    lose();
}
