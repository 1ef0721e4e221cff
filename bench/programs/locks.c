/* Prints the nanoseconds that it takes to lock and unlock a free mutex. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    PAIRS = 20 * 1000 * 1000
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

int main(void)
{
    /* With one thread, the C library leaves out the atomic instructions. */
    pthread_t thread;
    pthread_create(&thread, NULL, rest, NULL);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    double start = now();
    for (int pair = 0; pair < PAIRS; pair++) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    printf("%f\n", (now() - start) / PAIRS);
}
