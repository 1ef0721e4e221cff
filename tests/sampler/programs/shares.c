/* Works for known times in three threads, and prints them. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <threads.h>

#include "../../work.h"

/* A round of the two keeps out of step with the scheduler's ticks. */
DEFINE_WORK(three_parts, 0.0048)
DEFINE_WORK(one_part, 0.0016)
DEFINE_WORK(in_posix_thread, 0.2)
DEFINE_WORK(in_c11_thread, 0.1)

static void *run_posix_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "helper");
    in_posix_thread();
    pthread_exit(unused);
}

static int run_c11_thread(void *unused)
{
    in_c11_thread();
    return unused ? 0 : -5;
}

int main(void)
{
    pthread_t posix_thread;
    thrd_t c11_thread;
    int result;
    CHECK(pthread_create(&posix_thread, NULL, run_posix_thread, NULL) == 0);
    CHECK(thrd_create(&c11_thread, run_c11_thread, NULL) == thrd_success);
    for (int round = 0; round < 63; round++) {
        three_parts();
        one_part();
    }
    pthread_join(posix_thread, NULL);
    CHECK(thrd_join(c11_thread, &result) == thrd_success && result == -5);
    puts("three_parts 0.3024\none_part 0.1008\nin_posix_thread 0.2\nin_c11_thread 0.1");
    printf("process %f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID));
}
