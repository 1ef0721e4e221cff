/* Waits other than plain barriers. argv[1] names one; prints what the program measured itself. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spin.h"

static double measured[2];

static void timed_spin(double seconds)
{
    double start = now();
    spin(seconds);
    measured[omp_get_thread_num()] += now() - start;
}

/* Measures the time in tasks, which all run in the closing barrier. */
static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    for (int task = 0; task < 40; task++) {
#pragma omp task
        timed_spin(0.015);
    }
}

static void task_tree(int depth)
{
    if (depth == 0) {
        timed_spin(0.015);
        return;
    }
    for (int child = 0; child < 2; child++) {
#pragma omp task
        task_tree(depth - 1);
    }
#pragma omp taskwait
}

/* Measures the time in tasks, which run in taskwaits inside tasks inside a barrier. */
static void tree(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp single
        task_tree(5);
        timed_spin(0.01);
    }
}

/* Measures the wait. */
static void critical(void)
{
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 10; round++) {
#pragma omp barrier
        double start = now();
#pragma omp critical
        {
            measured[omp_get_thread_num()] += now() - start;
            spin(0.015);
        }
    }
}

/* Never waits for its lock. */
static void test_lock(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0 || !omp_test_lock(&lock))
        timed_spin(0.2);
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
#pragma omp parallel num_threads(2)
        timed_spin(0.3);
    }
}

static void exit_inside(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        timed_spin(0.3);
        printf("%f\n", measured[0]);
        exit(0);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"tasks", tasks},         {"tree", tree},     {"critical", critical},
                 {"test_lock", test_lock}, {"nested", nested}, {"exit", exit_inside}};
    for (size_t index = 0; argc == 2 && index < sizeof cases / sizeof *cases; index++)
        if (strcmp(argv[1], cases[index].name) == 0)
            cases[index].run();
    printf("%f\n", measured[0] + measured[1]);
    return 0;
}
