/* One region and one set of tasks, each forked from two callers. */
#include <sys/stat.h>
#include <unistd.h>

#include "burn.h"

#ifndef TEAM
#define TEAM 3
#endif

APART void region(long rounds)
{
#pragma omp parallel num_threads(TEAM)
    burn(rounds);
}

APART void tasks(long rounds)
{
#pragma omp parallel num_threads(3)
#pragma omp master
    for (int task = 0; task < 20; task++) {
#pragma omp task
        burn(rounds);
    }
}

APART void first(void)
{
    region(1000);
    tasks(100000);
    __asm__ volatile("");
}

APART void second(void)
{
    region(7000);
    tasks(300000);
    __asm__ volatile("");
}

/* libgomp does not wait for the threads that a smaller team leaves over, so the next large team
 * would start beside them. The folder links to itself, its parent, three threads and sonde's. */
static void wait_for_spare_threads(void)
{
    struct stat folder;
    while (TEAM > 3 && stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 6)
        usleep(1000);
}

int main(void)
{
    for (int step = 0; step < 4; step++) {
        first();
        wait_for_spare_threads();
        second();
        wait_for_spare_threads();
    }
    return 0;
}
