/* Works with too little stack left for a signal frame: in a thread, and in a signal handler. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "../../work.h"

enum {
    PAGE = 4096,
    SPARE = 640,
    KERNELS_SMALLEST = 2048,
    LOCAL_SIZE = 32 << 10,
};

DEFINE_WORK(work_near_the_end, 0.05)

DISTINCT static void work_above(const char *lowest)
{
    volatile char *filler = alloca((size_t)((char *)__builtin_frame_address(0) - lowest) - SPARE);
    filler[0] = 1;
    work_near_the_end();
    filler[0] = 2;
}

static void *fill_own_stack(void *unused)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &size);
    work_above(lowest);
    return unused;
}

static stack_t alternate;

static void fill_alternate_stack(int number)
{
    char *here = __builtin_frame_address(0);
    CHECK(number == SIGUSR1 && here > (char *)alternate.ss_sp &&
          here < (char *)alternate.ss_sp + alternate.ss_size);
    work_above(alternate.ss_sp);
}

static int use_alternate_stack(size_t size)
{
    char *pages =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, PAGE, PROT_NONE);
    alternate = (stack_t){.ss_sp = pages + PAGE, .ss_size = size};
    stack_t now;
    if (sigaltstack(&alternate, NULL) != 0)
        return -1;
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_sp == alternate.ss_sp && now.ss_size == size);
    return 0;
}

DISTINCT static void leave_local_stack_installed(void)
{
    char local[LOCAL_SIZE];
    CHECK(sigaltstack(&(stack_t){.ss_sp = local, .ss_size = sizeof local}, NULL) == 0);
}

DISTINCT static void reuse_its_memory(void)
{
    volatile char guarded[2 * LOCAL_SIZE] = {0};
    work_near_the_end();
    for (size_t index = 0; index < sizeof guarded; index++)
        CHECK(guarded[index] == 0);
}

int main(void)
{
    stack_t initial;
    CHECK(sigaltstack(NULL, &initial) == 0 && initial.ss_flags == SS_DISABLE);

    pthread_attr_t smallest;
    pthread_t thread;
    pthread_attr_init(&smallest);
    CHECK(pthread_attr_setstacksize(&smallest, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &smallest, fill_own_stack, NULL) == 0);
    pthread_join(thread, NULL);

    pthread_t first = pthread_self();
#pragma omp parallel num_threads(2)
    if (pthread_self() != first)
        fill_own_stack(NULL);

    /* Too small for any signal on a processor with wide vectors, but the program sends none. */
    printf("the smallest stack: %d\n", use_alternate_stack(KERNELS_SMALLEST));
    work(0.05);

    struct sigaction action = {.sa_handler = fill_alternate_stack, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    CHECK(use_alternate_stack(getauxval(AT_MINSIGSTKSZ) + PAGE + SPARE) == 0);
    raise(SIGUSR1);

    leave_local_stack_installed();
    reuse_its_memory();
}
