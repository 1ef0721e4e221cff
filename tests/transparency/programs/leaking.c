/* Loses one block. Another is held only in a register of a sleeping thread. */
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../work.h"

static volatile int is_holding;

DISTINCT static void wipe_stack(void)
{
    volatile char area[1 << 14];
    for (size_t index = 0; index < sizeof area; index++)
        area[index] = 0;
}

/* Its address may stay far below the live stack. */
DISTINCT static void lose(int leaves_address)
{
    void *volatile deep[4096];
    deep[0] = malloc(1234);
    CHECK(deep[0]);
    if (!leaves_address) {
        deep[0] = NULL;
        wipe_stack(); /* Of what malloc left there. */
    }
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
    CHECK(count == 2);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, hold, NULL) == 0);
    while (!is_holding)
        usleep(1000);
    usleep(50000);
    lose(arguments[1][0] == 'y');
}
