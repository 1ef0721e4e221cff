/* A region as GCC compiled it before 4.9, then a fork whose child runs none. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

static void body(void *count)
{
    spin(0.1);
    __atomic_add_fetch((int *)count, 1, __ATOMIC_RELAXED);
}

int main(void)
{
    int count = 0;
    GOMP_parallel_start(body, &count, 2);
    body(&count);
    GOMP_parallel_end();
    if (fork() == 0) {
        spin(0.05);
        return 0;
    }
    wait(NULL);
    printf("%d\n", count);
    return 0;
}
