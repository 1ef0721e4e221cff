/* Works in main, in a thread, and under qsort and exit, where the C library may break a chain of
 * frames. */
#include <pthread.h>
#include <stdlib.h>

static void work(void)
{
    for (volatile int count = 0; count < 30000000; count++)
        continue;
}

static void *in_thread(void *unused)
{
    work();
    return unused;
}

static void in_main(void)
{
    work();
}

static void at_the_end(void)
{
    work();
}

static int compare(const void *left, const void *right)
{
    work();
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    pthread_t thread;
    int pair[] = {2, 1};
    atexit(at_the_end);
    in_main();
    qsort(pair, 2, sizeof *pair, compare);
    return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
}
