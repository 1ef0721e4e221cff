/* Takes turns in the kernel and in user mode, faster than it is sampled, and prints both times. */
#include <fcntl.h>
#include <unistd.h>

#include "../../work.h"

DISTINCT static void in_kernel(int source)
{
    static char buffer[1 << 17];
    CHECK(read(source, buffer, sizeof buffer) > 0);
}

DEFINE_WORK(in_user_mode, 0.0003)

int main(void)
{
    int source = open("/dev/urandom", O_RDONLY);
    double kernel = 0, user = 0;
    while (kernel + user < 1.5) {
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        in_kernel(source);
        double middle = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        in_user_mode();
        kernel += middle - start;
        user += seconds_on(CLOCK_THREAD_CPUTIME_ID) - middle;
    }
    printf("in_kernel %f\nin_user_mode %f\n", kernel, user);
}
