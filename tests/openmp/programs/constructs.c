/* One function for each kind of construct. Each adds to a sum that is known on paper. */
#include <omp.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

enum {
    N = 100,
    TRIANGLE = N * (N - 1) / 2
};

static long global_sum;

SEPARATE long dynamic_loop(void)
{
    long sum = 0;
#pragma omp parallel for schedule(dynamic, 3) num_threads(2)
    for (int i = 0; i < N; i++)
        __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);
    return sum;
}

SEPARATE long runtime_loop(void)
{
    long sum = 0;
#pragma omp parallel for schedule(runtime) num_threads(3)
    for (int i = 0; i < N; i++)
        __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);
    return sum;
}

SEPARATE long sections(void)
{
    long first = 0, second = 0;
#pragma omp parallel sections num_threads(2)
    {
        first = 1;
#pragma omp section
        second = TRIANGLE - 1;
    }
    return first + second;
}

SEPARATE long task_reduction(void)
{
    long sum = 0;
#pragma omp parallel reduction(task, + : sum) num_threads(2)
#pragma omp single
    for (int i = 0; i < N; i++) {
#pragma omp task in_reduction(+ : sum)
        sum += i;
    }
    return sum;
}

SEPARATE long task_loop(void)
{
    long sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop reduction(+ : sum) grainsize(7)
    for (int i = 0; i < N; i++)
        sum += i;
    return sum;
}

SEPARATE long ordered_loops(void)
{
    long sums[N + 1] = {0}, order = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp for ordered schedule(static, 25)
        for (int i = 0; i < N; i++) {
#pragma omp ordered
            order += order == i;
        }
#pragma omp for ordered(1) schedule(static, 25)
        for (int i = 0; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
            sums[i + 1] = sums[i] + i;
#pragma omp ordered depend(source)
        }
    }
    return sums[order];
}

SEPARATE long nested(void)
{
    long sum = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    for (int i = omp_get_thread_num(); i < 10; i += 2) {
#pragma omp parallel for num_threads(2) schedule(static)
        for (int j = 0; j < 10; j++)
            __atomic_add_fetch(&sum, 10 * i + j, __ATOMIC_RELAXED);
    }
    return sum;
}

SEPARATE long locks(void)
{
    long sum = 0;
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        int step;
#pragma omp single copyprivate(step)
        step = 2;
        for (int i = omp_get_thread_num(); i < N; i += step) {
            omp_set_nest_lock(&lock);
            omp_set_nest_lock(&lock);
            sum += i;
            omp_unset_nest_lock(&lock);
            omp_unset_nest_lock(&lock);
        }
    }
    return sum;
}

/* It shares nothing, so the fork is a tail call. */
SEPARATE void tail_fork(void)
{
#pragma omp parallel num_threads(2)
    __atomic_add_fetch(&global_sum, TRIANGLE / 2, __ATOMIC_RELAXED);
}

SEPARATE long recursive(int depth)
{
    long sum = TRIANGLE;
#pragma omp parallel num_threads(1)
    if (depth > 1)
        sum = recursive(depth - 1);
    return sum;
}

int main(void)
{
    long (*const cases[])(void) = {dynamic_loop, runtime_loop,  sections, task_reduction,
                                   task_loop,    ordered_loops, nested,   locks};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        printf("%ld ", cases[index]());
    tail_fork();
    printf("%ld %ld\n", global_sum, recursive(50));
    return 0;
}
