/* Call graphs of awkward shapes, and work in several threads and processes. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

long pong(long left);
static volatile long depth_reached;

APART long ping(long left)
{
    return left == 0 ? 0 : pong(left - 1);
}

APART long pong(long left)
{
    return left == 0 ? 1 : ping(left - 1);
}

APART static void descend(long left)
{
    if (left > 0)
        descend(left - 1);
    depth_reached++;
}

APART static void *work(void *rounds)
{
    for (long call = 0; call < 1000; call++)
        burn((long)rounds);
    return NULL;
}

APART static void *descend_far(void *depth)
{
    descend((long)depth);
    return NULL;
}

APART static void *spin(void *unused)
{
    for (;;)
        burn(10);
    return unused;
}

static void run_threads(void *(*body)(void *), long count, long argument, size_t stack_size)
{
    pthread_t threads[4];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    for (long index = 0; index < count; index++)
        pthread_create(&threads[index], &attributes, body, (void *)(argument * (index + 1)));
    for (long index = 0; index < count && body != spin; index++)
        pthread_join(threads[index], NULL);
}

static void run_children(char *self)
{
    burn(1000);
    if (fork() == 0) {
        burn(2000);
        exit(0);
    }
    /* NOLINTNEXTLINE(bugprone-unsafe-functions) */
    if (vfork() == 0) {
        burn(3000);
        execl(self, self, "burn", NULL);
        _exit(1);
    }
    pid_t child;
    posix_spawn(&child, self, NULL, NULL, (char *[]){self, "burn", NULL}, NULL);
    while (wait(NULL) > 0)
        continue;
}

int main(int count, char **arguments)
{
    const char *scenario = arguments[count - 1];
    if (strcmp(scenario, "tail calls") == 0)
        printf("%ld\n", ping(3000000));
    if (strcmp(scenario, "deep") == 0)
        run_threads(descend_far, 1, 1200000, 128 << 20);
    if (strcmp(scenario, "threads") == 0)
        run_threads(work, 4, 5000, 1 << 16);
    if (strcmp(scenario, "children") == 0)
        run_children(arguments[0]);
    if (strcmp(scenario, "burn") == 0)
        burn(4000);
    if (strcmp(scenario, "unjoined") == 0 || strcmp(scenario, "killed") == 0) {
        run_threads(spin, 2, 0, 1 << 16);
        work((void *)5000);
    }
    if (strcmp(scenario, "killed") == 0 && puts("ready") && fflush(stdout) == 0)
        pause();
    return 0;
}
