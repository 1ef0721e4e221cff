/* In each region one thread has more to do, and does it first, so the others wait while it runs
 * what they have all run. Prints each region's mean wait. */
#include <omp.h>
#include <unistd.h>

#include "late.h"

static void radiation(void)
{
    work(0.02);
}

static void read_table(void)
{
    usleep(60000);
}

static void dynamics(void)
{
    work(0.005);
}

int main(void)
{
    double arrivals[2];
    struct waits computing = {0}, sleeping = {0};
    for (int step = 0; step < 16; step++) {
#pragma omp parallel num_threads(2)
        {
            if (omp_get_thread_num() == step % 2)
                radiation();
            dynamics();
            arrivals[omp_get_thread_num()] = now();
            if (step < 8) {
#pragma omp barrier
            }
        }
        add_wait(&computing, arrivals, 0.02);
    }
    for (int step = 0; step < 6; step++) {
#pragma omp parallel num_threads(2)
        {
            if (omp_get_thread_num() == 1)
                read_table();
            arrivals[omp_get_thread_num()] = now();
        }
        add_wait(&sleeping, arrivals, 0.06);
    }
    print_waits("radiation", computing);
    print_waits("read_table", sleeping);
    return 0;
}
