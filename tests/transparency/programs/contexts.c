/* Leaves the straight path by faults, traps, cancellation and coroutines, again and again. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "../../work.h"

enum {
    PAGE = 4096,
    ROUNDS = 2000,
    OFFSET = 24,
};

static char *page;
static sigjmp_buf recovery;

static void open_page(int number, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(number == SIGSEGV && info->si_addr == page + OFFSET &&
          registers[REG_RBX] == (greg_t)page);
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

static void leave_trap(int number, siginfo_t *info, void *context)
{
    CHECK(number == SIGFPE && info->si_code == FPE_FLTDIV &&
          (greg_t)info->si_addr == ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
    siglongjmp(recovery, 1);
}

static void fault_and_resume(void)
{
    page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO},
              NULL);
    for (int round = 0; round < ROUNDS; round++) {
        mprotect(page, PAGE, PROT_NONE);
        __asm__ volatile("incl %c1(%0)" : : "b"(page), "i"(OFFSET) : "memory");
    }
    printf("%d faults\n", *(int *)(page + OFFSET));
}

static void trap_and_jump(void)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = leave_trap, .sa_flags = SA_SIGINFO},
              NULL);
    volatile int traps = 0;
    volatile double zero = 0;
    traps += sigsetjmp(recovery, 1) != 0;
    if (traps < ROUNDS) {
        feenableexcept(FE_DIVBYZERO);
        multiply(20000);
        zero = 1 / zero;
    }
    printf("%d traps\n", traps);
}

static int cleanups;

static void clean_up(void *unused)
{
    cleanups += !unused;
}

static void *spin_until_cancelled(void *barrier)
{
    pthread_cleanup_push(clean_up, NULL);
    pthread_barrier_wait(barrier);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        multiply(1000);
    pthread_cleanup_pop(0);
}

static void cancel_threads(void)
{
    pthread_barrier_t started;
    pthread_barrier_init(&started, NULL, 2);
    for (int round = 0; round < 20; round++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, spin_until_cancelled, &started) == 0);
        pthread_barrier_wait(&started);
        work(0.005);
        pthread_cancel(thread);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
    printf("%d cleanups\n", cleanups);
}

static ucontext_t caller, callee;

DISTINCT static void coroutine(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        multiply(40000);
        swapcontext(&callee, &caller);
    }
}

static void switch_contexts(void)
{
    static char stack[16 << 10];
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine, 0);
    for (volatile int round = 0; round <= ROUNDS; round++)
        swapcontext(&caller, &callee);
}

int main(void)
{
    fault_and_resume();
    trap_and_jump();
    cancel_threads();
    switch_contexts();
}
