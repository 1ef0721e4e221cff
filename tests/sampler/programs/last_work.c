/* Works for less time than lies between two saves, and then sleeps until it is killed. */
#include <pthread.h>
#include <unistd.h>

#include "../../work.h"

DEFINE_WORK(first, 0.04)
DEFINE_WORK(in_thread, 0.04)
DEFINE_WORK(last, 0.04)

static void *run(void *unused)
{
    in_thread();
    return unused;
}

int main(void)
{
    sleep(1);
    first();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    pthread_join(thread, NULL);
    last();
    printf("%d %f\n", getpid(), seconds_on(CLOCK_PROCESS_CPUTIME_ID));
    fflush(stdout);
    pause();
}
