/* Expects the lowest free descriptor while threads start, then closes all and moves house. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../work.h"

enum {
    THREADS = 8,
    HIGHEST = 1100,
};

DEFINE_WORK(after_closing, 0.2)

static int finished;

static void *compute(void *unused)
{
    work(0.02);
    __atomic_add_fetch(&finished, 1, __ATOMIC_RELAXED);
    return unused;
}

int main(void)
{
    int lowest = dup(STDIN_FILENO);
    printf("first descriptor: %d\n", lowest);
    pthread_t threads[THREADS];
    for (int index = 0; index < THREADS; index++)
        CHECK(pthread_create(&threads[index], NULL, compute, NULL) == 0);
    while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < THREADS)
        CHECK(close(lowest) == 0 && dup(STDIN_FILENO) == lowest);
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);

    for (int descriptor = STDERR_FILENO + 1; descriptor <= HIGHEST; descriptor++)
        close(descriptor);
    /* Every high number becomes this file, which must stay empty. */
    int own = open("own", O_RDWR | O_CREAT | O_TRUNC, 0600);
    for (int descriptor = 40; descriptor <= HIGHEST; descriptor++)
        dup2(own, descriptor);
    CHECK(chdir("/") == 0);
    after_closing();
    struct stat file;
    CHECK(fstat(own, &file) == 0 && file.st_size == 0);
    printf("own descriptor: %d, next: %d\n", own, dup(own));
}
