/* argv[1] regions on two threads, each with argv[2] additions and argv[3] barriers. Prints the
 * nanoseconds per region: the median over batches, which a busy machine leaves alone. */
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

enum {
    BATCHES = 100
};

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    long regions = strtol(argv[1], NULL, 10) / BATCHES;
    long additions = strtol(argv[2], NULL, 10);
    long barriers = strtol(argv[3], NULL, 10);
    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (long region = 0; region < regions; region++) {
#pragma omp parallel num_threads(2)
            {
                double sum = 0;
                for (long i = 0; i < additions; i++)
                    sum += (double)i;
                __asm__ volatile("" : : "x"(sum));
                for (long i = 0; i < barriers; i++) {
#pragma omp barrier
                }
            }
        }
        times[batch] = (now() - start) / (double)regions;
    }
    qsort(times, BATCHES, sizeof *times, compare);
    printf("%.0f\n", times[BATCHES / 2] * 1e9);
    return 0;
}
