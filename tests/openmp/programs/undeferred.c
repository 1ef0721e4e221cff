/* A task that cannot be deferred waits for another, and then works. Prints how long it waited. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    static volatile int has_started;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : has_started)
        {
            has_started = 1;
            usleep(300000);
        }
        while (!has_started)
            usleep(1000);
        double start = omp_get_wtime();
#pragma omp task if (0) depend(in : has_started)
        {
            printf("%f\n", omp_get_wtime() - start);
            usleep(100000);
        }
    }
}
