/* A small call graph with recursion. The argument picks what else happens. Only main calls the C
 * library, so the other functions cost the same under every tool. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;
static int shared;

static void leaf(int rounds)
{
    for (int round = 0; round < rounds; round++)
        sink++;
}

static void middle(int rounds)
{
    leaf(rounds);
    leaf(rounds);
    __sync_fetch_and_add(&shared, 1);
    __sync_lock_test_and_set(&shared, 1);
}

static void recurse(int depth)
{
    leaf(1);
    if (depth > 0)
        recurse(depth - 1);
}

static void pong(int depth);

static void ping(int depth)
{
    if (depth > 0)
        pong(depth - 1);
}

static void pong(int depth)
{
    if (depth > 0)
        ping(depth - 1);
}

static void work(void)
{
    middle(10);
    leaf(5);
    middle(20);
    recurse(4);
    ping(6);
}

static void *worker(void *unused)
{
    middle(100);
    return unused;
}

static void *crowd(void *unused)
{
    for (int round = 0; round < 10000; round++)
        middle(10);
    return unused;
}

static void *escape_point[5];

static void escape(void)
{
    leaf(3);
    __builtin_longjmp(escape_point, 1);
}

static void handler(int number)
{
    middle(number);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    work();
    if (strcmp(mode, "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
        middle(1);
    } else if (strcmp(mode, "crowd") == 0) {
        pthread_t threads[4];
        for (int index = 0; index < 4; index++)
            pthread_create(&threads[index], NULL, crowd, NULL);
        for (int index = 0; index < 4; index++)
            pthread_join(threads[index], NULL);
    } else if (strcmp(mode, "long") == 0) {
        for (int step = 0; step < 100; step++)
            middle(10000);
    } else if (strcmp(mode, "sleep") == 0) {
        usleep(30000);
    } else if (strcmp(mode, "escape") == 0) {
        if (__builtin_setjmp(escape_point) == 0)
            escape();
        leaf(1000);
    } else if (strcmp(mode, "signal") == 0) {
        signal(SIGUSR1, handler);
        raise(SIGUSR1);
        leaf(1000);
    } else if (strcmp(mode, "fork") == 0 && fork() == 0) {
        leaf(1000);
    } else if (strcmp(mode, "daemon") == 0 && fork() == 0) {
        usleep(500000);
        leaf(1000);
    } else if (strcmp(mode, "fork") == 0) {
        wait(NULL);
    } else if (strcmp(mode, "exec") == 0) {
        execv(words[2], words + 2);
    } else if (strcmp(mode, "abort") == 0) {
        abort();
    } else if (strcmp(mode, "pid") == 0) {
        printf("%d %d\n", getpid(), (int)wait(NULL));
        return 7;
    }
    return 0;
}
