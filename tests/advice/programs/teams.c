/* OpenMP with the fault that its argument names, or none. Sleeping stands for work, so that other
 * load on the machine does not change who waits for whom. A second argument adds one brief, large
 * team. */
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum {
    WORK = 400000
};

static volatile int sink;

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    if (strcmp(fault, "short") == 0) {
        for (int pass = 0; pass < 10000; pass++) {
#pragma omp parallel /* a short region */
            sink = pass;
        }
        return 0;
    }
    if (argc > 2) {
#pragma omp parallel num_threads(8)
        sink = 0;
    }
    if (strcmp(fault, "serial") == 0)
        usleep(WORK);
#pragma omp parallel /* a long region */
    {
        if (strcmp(fault, "lock") == 0) {
#pragma omp critical /* the lock */
            usleep(WORK / 2);
        } else if (strcmp(fault, "imbalance") != 0 || omp_get_thread_num() == 0) {
            usleep(WORK);
        }
    }
    return 0;
}
