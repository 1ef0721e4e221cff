/* Counts its team, which comes out right only if all its calls reach the same runtime. */
#include <omp.h>

int count_team(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        sum += omp_get_thread_num();
#pragma omp barrier
    }
    return sum;
}

/* The dynamic linker's lock is held meanwhile. */
__attribute__((constructor)) static void count_at_load(void)
{
    count_team();
}
