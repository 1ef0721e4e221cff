/* Goes to sleep thousands of times straight from work, in every way, and never tries again. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "../../work.h"

static int by_nanosleep(void)
{
    return nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static int by_poll(void)
{
    return poll(NULL, 0, 1);
}

static int by_select(void)
{
    return select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 100});
}

static int by_epoll(void)
{
    int poller = epoll_create1(0);
    int result = epoll_wait(poller, &(struct epoll_event){0}, 1, 1);
    close(poller);
    return result;
}

static int by_semaphore(void)
{
    sem_t never;
    sem_init(&never, 0, 0);
    double end = seconds_on(CLOCK_REALTIME) + 200e-6;
    struct timespec deadline = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    return sem_timedwait(&never, &deadline) != 0 && errno == ETIMEDOUT ? 0 : -1;
}

static int early_returns;

static void *sleep_often(void *way)
{
    for (int round = 0; round < 500; round++) {
        multiply(20000 + 200 * round);
        if (((int (*)(void))way)() != 0)
            __atomic_add_fetch(&early_returns, 1, __ATOMIC_RELAXED);
    }
    return NULL;
}

int main(void)
{
    void *ways[] = {by_nanosleep, by_poll, by_select, by_epoll, by_semaphore};
    pthread_t threads[5];
    for (int index = 0; index < 5; index++)
        CHECK(pthread_create(&threads[index], NULL, sleep_often, ways[index]) == 0);
    for (int index = 0; index < 5; index++)
        pthread_join(threads[index], NULL);
    printf("%d early returns\n", early_returns);
}
