/* Allocates amounts that are known on paper. The argument says in which way. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../../transparency/programs/filter.h"

#define MIB ((size_t)1 << 20)
#define APART __attribute__((noinline, noclone))

/* Keeps the compiler from removing an allocation. */
static void *use(void *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

static APART void *touched(size_t size)
{
    return use(memset(use(malloc(size)), 1, size)); /* touched */
}

static APART void first_caller(void)
{
    use(touched(3 * MIB));
}

static APART void second_caller(void)
{
    use(touched(5 * MIB));
}

static void every_kind(void)
{
    free(use(malloc(20 * MIB))); /* before the peak */
    first_caller();
    second_caller();
    char *sparse = use(calloc(16, MIB));  /* calloc */
    void *grown = use(malloc(MIB));       /* outgrown */
    use(aligned_alloc(64, 640));          /* aligned_alloc */
    use(memalign(64, 700));               /* memalign(64 */
    grown = use(realloc(grown, 2 * MIB)); /* realloc */
    void *aligned, *failed = realloc(grown, SIZE_MAX / 4);
    if (failed || errno != ENOMEM || posix_memalign(&aligned, 64, 800)) /* posix */
        abort();
    madvise((void *)((uintptr_t)sparse & -4096), 16 * MIB, MADV_NOHUGEPAGE);
    memset(sparse, 1, 4 * MIB);
    const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    use(mmap(NULL, 64 * MIB, PROT_NONE, anonymous, -1, 0));
    char *mapped = mmap(NULL, 6 * MIB, PROT_READ | PROT_WRITE, anonymous, -1, 0); /* mapped */
    munmap(mapped + 2 * MIB, MIB);
    void *top = use(malloc(10 * MIB)); /* top */
    munmap(mapped, MIB);
    free(top);
    free(use(sparse));
}

static void *churn(void *unused)
{
    for (int pass = 0; pass < 200000; pass++)
        free(use(malloc(24 + pass % 2))); /* churn */
    return unused;
}

static void *keep_small_blocks(void *count)
{
    void **list = NULL;
    for (size_t left = (size_t)count; left > 0; left--) {
        void **next = use(malloc(100)); /* small */
        *next = list;
        list = next;
    }
    return list;
}

/* The threads have the smallest stack, and their blocks are freed by another. */
static void threads(void)
{
    pthread_t each[4];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    for (int index = 0; index < 4; index++)
        pthread_create(&each[index], &small, index % 2 ? churn : keep_small_blocks, (void *)250000);
    void **lists[4];
    for (int index = 0; index < 4; index++)
        pthread_join(each[index], (void **)&lists[index]);
    for (void **list = lists[0], **next; list; list = next) {
        next = *list;
        free(list);
    }
}

/* 200 blocks of 20 kB are live at any time, and the program works between its calls. */
static void traffic(void)
{
    void *live[200] = {0};
    for (int pass = 0; pass < 50000; pass++) {
        free(live[pass % 200]);
        live[pass % 200] = use(malloc(20000));
        multiply(10000);
    }
}

static void copies(void)
{
    for (int pass = 0; pass < 300000; pass++) {
        free(use(strdup(use("text")))); /* often */
        if (pass % 3 == 0)
            free(use(strdup(use("word")))); /* seldom */
    }
    churn(NULL);
}

static volatile int is_stopped;

static void stop_here(int number)
{
    (void)number;
    for (is_stopped = 1;;)
        pause();
}

/* Freeing the peak's block makes sonde call mincore under its lock, and the filter traps that. */
static void *stop_in_hook(void *block)
{
    /* A sample could call it too, with SIGSYS blocked. sonde does not see this mask. */
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){~(UINT64_C(1) << (SIGSYS - 1))}, NULL, 8);
    signal(SIGSYS, stop_here);
    install_filter(SYS_prctl, SECCOMP_RET_ERRNO);
    install_filter(SYS_mincore, SECCOMP_RET_TRAP);
    free(block);
    abort();
}

static void outlive_stopped_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, stop_in_hook, use(malloc(2 * MIB)));
    while (!is_stopped)
        usleep(1000);
    free(use(malloc(2 * MIB)));
}

static void move_bytes(size_t written, size_t wanted)
{
    static char bytes[MIB];
    if (write(open("/dev/null", O_WRONLY), bytes, written) != (ssize_t)written ||
        read(open("/dev/zero", O_RDONLY), bytes, wanted) != (ssize_t)wanted)
        abort();
}

/* The parent is large before the fork. Its child is small after the exec. */
static void family(const char *program)
{
    void *inherited = touched(100 * MIB);
    move_bytes(300000, 200000);
    if (fork() == 0) {
        free(inherited);
        use(touched(7 * MIB));
        move_bytes(50000, 40000);
        usleep(30000);
        execl(program, program, "successor", NULL);
    }
    wait(NULL);
    move_bytes(1000000, 0);
    free(inherited);
}

static void *write_in_thread(void *unused)
{
    move_bytes(1000000, 0);
    return unused;
}

static void thread_and_child(void)
{
    pthread_t thread;
    move_bytes(1000000, 1000000);
    pthread_create(&thread, NULL, write_in_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        exit(0);
    wait(NULL);
}

/* By the clock on the wall, which is what growth is judged by. A late step is caught up with. */
static void steps(int leaks)
{
    use(touched(12 * MIB));
    double start = seconds_on(CLOCK_MONOTONIC);
    for (int step = 1; step <= 60; step++) {
        void *work = use(malloc(MIB)); /* each step */
        memset(work, 1, MIB);
        double early = start + 0.01 * step - seconds_on(CLOCK_MONOTONIC);
        usleep(early > 0.001 ? (useconds_t)(1e6 * early) : 1000);
        if (!leaks)
            free(use(work));
    }
}

int main(int count, char **arguments)
{
    const char *way = count > 1 ? arguments[1] : "";
    if (strcmp(way, "kinds") == 0)
        every_kind();
    if (strcmp(way, "churn") == 0)
        churn(NULL);
    if (strcmp(way, "threads") == 0)
        threads();
    if (strcmp(way, "traffic") == 0)
        traffic();
    if (strcmp(way, "copies") == 0)
        copies();
    if (strcmp(way, "stopped") == 0)
        outlive_stopped_thread();
    if (strcmp(way, "many") == 0)
        keep_small_blocks((void *)2000000);
    if (strcmp(way, "family") == 0)
        family(arguments[0]);
    if (strcmp(way, "thread-and-child") == 0)
        thread_and_child();
    if (strcmp(way, "successor") == 0)
        move_bytes(6000, 0);
    if (strcmp(way, "leak") == 0 || strcmp(way, "steady") == 0)
        steps(way[0] == 'l');
    if (strcmp(way, "hold") == 0)
        use(touched((size_t)atol(arguments[2]) * MIB));
    if (strcmp(way, "starved") == 0) {
        use(touched(100 * MIB));
        for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
            churn(NULL);
        raise(SIGKILL);
    }
    if (strcmp(way, "killed") == 0) {
        use(malloc(200 * MIB)); /* fatal */
        raise(SIGKILL);
    }
    return 0;
}
