/* After a line of input, one thread of two works while the other waits at the region's end. */
#include <omp.h>

#include "../../work.h"

int main(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
        work(0.2);
    return 0;
}
