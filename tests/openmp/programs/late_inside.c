/* One thread is kept by a task, or by a nested region. Prints each outer region's mean wait. */
#include <omp.h>
#include <unistd.h>

#include "late.h"

enum {
    STEPS = 8
};

static double arrivals[2];

static void radiation(void)
{
    work(0.02);
}

static void arrive(void)
{
    arrivals[omp_get_thread_num()] = now();
}

static void awaited_task(void)
{
    volatile int has_begun = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
    {
#pragma omp task shared(has_begun)
        {
            has_begun = 1;
            radiation();
            arrive();
        }
        while (!has_begun)
            usleep(100);
        arrive();
#pragma omp taskwait
    }
}

static void nest(int threads)
{
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == threads - 1)
        radiation();
}

static void inner_thread(void)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            nest(1);
        arrive();
    }
}

static void inner_team(void)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            nest(2);
        arrive();
    }
}

static void run(const char *name, void (*region)(void))
{
    struct waits sums = {0};
    for (int step = 0; step < STEPS; step++) {
        region();
        add_wait(&sums, arrivals, 0.02);
    }
    print_waits(name, sums);
}

int main(void)
{
    omp_set_max_active_levels(2);
    run("awaited_task", awaited_task);
    run("inner_thread", inner_thread);
    run("inner_team", inner_team);
    return 0;
}
