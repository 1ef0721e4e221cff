/* For a few milliseconds, three threads do all that sonde hooks, and so does a forked child. The
 * output is always the same. With an argument, it says "ready" and waits for a line first. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../work.h"

enum {
    THREADS = 3,
    ROUNDS = 60
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long sum;
static _Atomic long signals;

static void count_signal(int number)
{
    signals += number == SIGUSR1;
}

DISTINCT static void step(long round)
{
    long *block = calloc((size_t)round + 1, 4096);
    int file = open("/dev/null", O_WRONLY);
    CHECK(block && write(file, block, 4096) == 4096 && close(file) == 0);
    pthread_mutex_lock(&lock);
    multiply(20000);
    sum += round;
    pthread_mutex_unlock(&lock);
    raise(SIGUSR1);
    free(block);
}

/* All threads come to `step` at about one time, so they race to begin its phase. */
static void *take_steps(void *barrier)
{
    pthread_barrier_wait(barrier);
    for (long round = 0; round < ROUNDS; round++)
        step(round);
    return NULL;
}

static void run_team(void)
{
    pthread_barrier_t barrier;
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        CHECK(pthread_create(&threads[index], NULL, take_steps, &barrier) == 0);
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    printf("%ld %ld\n", sum, signals);
}

int main(int count, char **arguments)
{
    (void)arguments;
    signal(SIGUSR1, count_signal);
    if (count > 1)
        CHECK(puts("ready") >= 0 && fflush(stdout) == 0 && getchar() == '\n');
    pid_t child = fork();
    run_team();
    int status = 0;
    CHECK(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
    return 0;
}
