/* Threads wait for locks that others hold for known times. Each waiter prints what it measured.
 * The argument names a scene. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../../work.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER,
                       other_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t grid_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t *chosen = &table_lock;
static sem_t taken, short_has_left;
static volatile double wait_began;

#define TIMED(call)                                                                                \
    do {                                                                                           \
        wait_began = seconds_on(CLOCK_MONOTONIC);                                                  \
        call;                                                                                      \
        printf("%s %f\n", __func__, seconds_on(CLOCK_MONOTONIC) - wait_began);                     \
    } while (0)

/* It ends with a jump to the unlocking, so its frame is gone by then. */
DISTINCT static void rebuild(void)
{
    pthread_mutex_lock(chosen); /* rebuild takes */
    sem_post(&taken);
    usleep(300000);
    pthread_mutex_unlock(chosen);
}

DISTINCT static void lookup(void)
{
    TIMED(CHECK(pthread_mutex_lock(chosen) == 0)); /* lookup waits */
    pthread_mutex_unlock(chosen);
}

DISTINCT static void impatient(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 100;
    TIMED(CHECK(pthread_mutex_timedlock(chosen, &deadline) == 0));
    pthread_mutex_unlock(chosen);
}

DISTINCT static void announce(void)
{
    pthread_mutex_lock(chosen);
    sem_post(&taken);
    usleep(300000);
    pthread_cond_wait(&changed, chosen);
    pthread_mutex_unlock(chosen);
}

DISTINCT static void answer(void)
{
    TIMED(pthread_mutex_lock(chosen));
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(chosen);
}

/* The writer waits for one reader, which prints for how long, and then for the other. */
DISTINCT static void read_long(void)
{
    pthread_rwlock_rdlock(&grid_lock);
    sem_post(&taken);
    sem_wait(&short_has_left);
    usleep(200000);
    pthread_rwlock_unlock(&grid_lock);
}

DISTINCT static void read_short(void)
{
    pthread_rwlock_rdlock(&grid_lock);
    sem_post(&taken);
    usleep(400000);
    double waited = seconds_on(CLOCK_MONOTONIC) - wait_began;
    pthread_rwlock_unlock(&grid_lock);
    sem_post(&short_has_left);
    printf("read_short %f\n", waited);
}

DISTINCT static void write_grid(void)
{
    TIMED(pthread_rwlock_wrlock(&grid_lock));
    pthread_rwlock_unlock(&grid_lock);
}

DISTINCT static void one_way(void)
{
    pthread_mutex_lock(&other_lock);
    sem_post(&taken);
    pthread_mutex_lock(&table_lock);
    abort();
}

static void *call(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

static pthread_t start(void (*holder)(void))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, call, (void *)holder) == 0);
    sem_wait(&taken);
    return thread;
}

DISTINCT static void other_way(void)
{
    pthread_mutex_lock(&table_lock);
    start(one_way);
    alarm(1);
    pthread_mutex_lock(&other_lock);
    abort();
}

static void contend(void (*holder)(void), void (*waiter)(void))
{
    pthread_t thread = start(holder);
    waiter();
    pthread_join(thread, NULL);
}

static void take_and_end(void)
{
    pthread_mutex_lock(chosen);
    sem_post(&taken);
}

/* POSIX says what each call returns. */
static void check_errors(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(chosen, &attributes);
    errno = ENOTTY;
    CHECK(pthread_mutex_unlock(chosen) == EPERM && pthread_mutex_lock(chosen) == 0);
    CHECK(pthread_mutex_lock(chosen) == EDEADLK && pthread_mutex_trylock(chosen) == EBUSY);
    CHECK(pthread_mutex_unlock(chosen) == 0 && errno == ENOTTY);
    CHECK(pthread_rwlock_clockrdlock(&grid_lock, CLOCK_THREAD_CPUTIME_ID, &(struct timespec){0}) ==
          EINVAL);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(chosen = &other_lock, &attributes);
    pthread_join(start(take_and_end), NULL);
    CHECK(pthread_mutex_lock(chosen) == EOWNERDEAD);
}

int main(int count, char **words)
{
    const char *scene = words[count - 1];
    sem_init(&taken, 0, 0);
    sem_init(&short_has_left, 0, 0);
    if (strcmp(scene, "deadlock") == 0)
        other_way();
    if (strcmp(scene, "errors") == 0) {
        check_errors();
        return 0;
    }
    contend(rebuild, lookup);
    contend(announce, answer);
    pthread_t reader = start(read_long);
    contend(read_short, write_grid);
    pthread_join(reader, NULL);
    chosen = calloc(1, sizeof(pthread_mutex_t));
    contend(rebuild, impatient);
}
