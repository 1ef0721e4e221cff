/* Has a timer that fires again before its handler returns, as a fast one does under the engine.
 * Natively it would never get on. Once it has stopped the timer, a late signal would kill it. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

enum {
    PERIOD_MICROSECONDS = 200
};

static timer_t created;
static bool is_created, is_periodic;
static volatile sig_atomic_t signals_taken, is_over;

static void set_timer(long microseconds)
{
    struct timeval coarse = {0, microseconds}, coarse_never = {0};
    struct timespec fine = {0, 1000 * microseconds}, fine_never = {0};
    if (is_created)
        timer_settime(created, 0, &(struct itimerspec){is_periodic ? fine : fine_never, fine},
                      NULL);
    else
        setitimer(ITIMER_REAL, &(struct itimerval){is_periodic ? coarse : coarse_never, coarse},
                  NULL);
}

APART static void outlast_the_timer(int signal)
{
    signals_taken++;
    if (is_over)
        return;
    if (!is_periodic)
        set_timer(PERIOD_MICROSECONDS);
    for (sigset_t pending; sigpending(&pending) == 0 && !sigismember(&pending, signal);)
        continue;
}

int main(int count, char **arguments)
{
    is_created = count > 2 && strcmp(arguments[1], "timer_create") == 0;
    is_periodic = count > 2 && strcmp(arguments[2], "periodic") == 0;
    if (is_created && timer_create(CLOCK_MONOTONIC, NULL, &created) != 0)
        return 1;
    signal(SIGALRM, outlast_the_timer);
    set_timer(PERIOD_MICROSECONDS);
    int interrupted = 0;
    for (int round = 0; round < 3; round++) {
        int before = signals_taken;
        interrupted += pause() < 0 && signals_taken > before;
        burn(100000);
    }
    is_over = true;
    set_timer(0);
    signal(SIGALRM, SIG_DFL);
    usleep(30000);
    printf("%d pauses ended by a handler\n", interrupted);
    return 0;
}
