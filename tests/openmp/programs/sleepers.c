/* Sleeping stands for work, so that other load does not change who waits for whom. argv[1] names a
 * case. Prints how long the waits that it provokes took in all. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "spin.h"

static double measured;
static int arrived;

/* It leaves the frame pointer alone, and so does not show where that was. */
static __attribute__((noinline)) void nap(void)
{
    const struct timespec time = {.tv_nsec = 200000000};
    long number = SYS_nanosleep;
    __asm__ volatile("syscall" : "+a"(number) : "D"(&time), "S"(0L) : "rcx", "r11", "memory");
}

static void timed_nap(void)
{
    double start = now();
    nap();
    measured += now() - start;
}

static void plain(void)
{
#pragma omp parallel num_threads(2)
    nap();
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        plain();
        nap();
    }
}

static void ordered(void)
{
#pragma omp parallel for num_threads(2) ordered(1)
    for (int step = 0; step < 2; step++) {
        double start = now();
#pragma omp ordered depend(sink : step - 1)
        if (step == 0)
            nap();
        else
            measured = now() - start;
#pragma omp ordered depend(source)
    }
}

/* All have started when this returns, in the first of them. */
static int is_first_of(int number, int count)
{
    __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
    while (number == 0 && __atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < count) {
    }
    return number == 0;
}

static int is_first(void)
{
    return is_first_of(omp_get_thread_num(), 2);
}

static void cancel(void)
{
#pragma omp parallel num_threads(2)
    {
        if (is_first()) {
            timed_nap();
#pragma omp cancel parallel
        }
#pragma omp barrier
    }
}

static void give_up(void)
{
    timed_nap();
    printf("%f\n", measured);
    fflush(stdout);
    _Exit(0);
}

static void stuck_at_barrier(void)
{
#pragma omp parallel num_threads(2)
    {
        if (is_first())
            give_up();
#pragma omp barrier
        nap();
    }
}

static void stuck_at_end(void)
{
#pragma omp parallel num_threads(2)
    if (is_first())
        give_up();
}

static void *fork_unevenly(void *unused)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        nap();
        nap();
    }
    return unused;
}

static void forkers(void)
{
    pthread_t threads[4];
    for (int index = 0; index < 4; index++)
        pthread_create(&threads[index], NULL, fork_unevenly, NULL);
    for (int index = 0; index < 4; index++)
        pthread_join(threads[index], NULL);
}

static void teams(void)
{
    for (int round = 0; round < 2; round++) {
        arrived = 0;
#pragma omp teams thread_limit(1)
        if (is_first_of(omp_get_team_num(), omp_get_num_teams()))
            timed_nap();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"plain", plain},
                 {"nested", nested},
                 {"ordered", ordered},
                 {"cancel", cancel},
                 {"stuck at barrier", stuck_at_barrier},
                 {"stuck at end", stuck_at_end},
                 {"forkers", forkers},
                 {"teams", teams}};
    for (size_t index = 0; argc == 2 && index < sizeof cases / sizeof *cases; index++)
        if (strcmp(argv[1], cases[index].name) == 0)
            cases[index].run();
    printf("%f\n", measured);
    return 0;
}
