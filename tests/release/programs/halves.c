/* Recorded in the stored profiles by --pid, by perf, and until it is killed: it sleeps for a
 * second, works for 0.1 s in `first` and for 0.1 s in `second`, and then sleeps for a second again.
 */
#include <sys/times.h>
#include <unistd.h>

static void work_until(clock_t hundredths)
{
    for (struct tms used; times(&used) && used.tms_utime + used.tms_stime < hundredths;)
        for (volatile int count = 0; count < 100000; count++)
            continue;
}

static void first(void)
{
    work_until(10);
}

static void second(void)
{
    work_until(20);
}

int main(void)
{
    sleep(1);
    first();
    second();
    return (int)sleep(1);
}
