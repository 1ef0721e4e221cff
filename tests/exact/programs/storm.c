/* Computes, calls, sleeps and meets new code while a timer interrupts it, if it has an argument.
 * Its output, and the counts of everything but the handler, do not depend on the signals. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "burn.h"

static int channel[2];
static volatile long signals_taken;

/* Leaves other values in the vector registers, and lets the next signal come. */
APART static void on_alarm(int signal)
{
    static volatile double noise = 1;
    noise = noise * 0.5 + signal;
    signals_taken++;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 60}, NULL);
}

APART static double mix(double value, long round)
{
    char bytes[600];
    void *start = bytes;
    size_t size = sizeof bytes;
    __asm__ volatile("rep stosb" : "+D"(start), "+c"(size) : "a"(round) : "memory");
    return value * 0.999 + bytes[round % 600];
}

APART static double forward(double value, long round)
{
    return mix(value + 1, round);
}

APART static void *compute(void *result)
{
    static double (*volatile steps[])(double, long) = {mix, forward};
    double value = 0;
    char text[64];
    for (long round = 0; round < 300000; round++) {
        value = steps[round % 2](value, round);
        burn(1 + round % 3);
        if (round % 1000 == 0 && snprintf(text, sizeof text, "%a", value) > 0)
            value = strtod(text, NULL);
    }
    return write(channel[1], &value, sizeof value) == sizeof value ? result : NULL;
}

int main(int count, char **arguments)
{
    (void)arguments;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    if (pipe(channel) != 0)
        return 1;
    if (count > 1)
        raise(SIGALRM);
    pthread_t thread;
    compute(NULL);
    pthread_create(&thread, NULL, compute, NULL);
    for (int index = 0; index < 2; index++) {
        double value = 0;
        long size = read(channel[0], &value, sizeof value);
        printf("%ld %a\n", size, value);
    }
    pthread_join(thread, NULL);
    return count > 1 && signals_taken < 10;
}
