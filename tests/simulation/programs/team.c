/* Two threads and a child each miss at every step of a sweep, in a function of their own.
 * With an argument the program then says so, and waits to be killed. */
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LINE = 64,
    LINES = 1024,
    STEPS = 2000000
};

static volatile char data[LINES * LINE];

#define CALLED __attribute__((noipa)) static

__attribute__((always_inline)) static inline void *sweep(void *result)
{
    for (size_t step = 0; step < STEPS; step++)
        (void)data[step % LINES * LINE];
    return result;
}

CALLED void *in_first(void *result)
{
    return sweep(result);
}

CALLED void *in_second(void *result)
{
    return sweep(result);
}

CALLED void *in_child(void *result)
{
    return sweep(result);
}

int main(int count, char **arguments)
{
    (void)arguments;
    pthread_t second;
    pthread_create(&second, NULL, in_second, NULL);
    if (fork() == 0)
        return in_child(NULL) != NULL;
    in_first(NULL);
    pthread_join(second, NULL);
    wait(NULL);
    if (count > 1) {
        printf("%d\n", getpid());
        fflush(stdout);
        pause();
    }
    return 0;
}
