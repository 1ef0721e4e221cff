/* Phases that are marked with sonde.h. The first argument chooses the case. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../include/sonde.h"
#include "../../work.h"

DEFINE_WORK(set_up, 0.15)
DEFINE_WORK(solve, 0.003)
DEFINE_WORK(write_out, 0.001)
DEFINE_WORK(in_thread, 0.1)

static void *help(void *unused)
{
    in_thread();
    return unused;
}

static void steps(void)
{
    set_up();
    sonde_phase("asleep");
    double start = seconds_on(CLOCK_MONOTONIC);
    usleep(300000);
    printf("%f\n", seconds_on(CLOCK_MONOTONIC) - start);
    for (int step = 0; step < 100; step++) {
        sonde_phase("solve");
        solve();
        sonde_phase("<b>öutput</b>");
        write_out();
    }
    sonde_phase("threaded");
    pthread_t helper;
    pthread_create(&helper, NULL, help, NULL);
    pthread_join(helper, NULL);
}

static void children(void)
{
    sonde_phase("forked");
    if (fork() == 0) {
        in_thread();
        execlp("true", "true", NULL);
    }
    wait(NULL);
    sonde_phase("killed");
    usleep(200000);
    raise(SIGKILL);
}

static void many_names(void)
{
    for (int number = 0; number < 2000; number++) {
        char name[16];
        snprintf(name, sizeof name, "step %d", number);
        sonde_phase(name);
    }
}

/* Step N lasts N units by the wall's clock, which growth is judged by, whatever the load. */
static void dearer(void)
{
    double end = seconds_on(CLOCK_MONOTONIC);
    for (int step = 1; step <= 40; step++) {
        sonde_phase("step");
        for (end += 0.0005 * step; seconds_on(CLOCK_MONOTONIC) < end;)
            multiply(50000);
    }
}

DISTINCT static void count_down(long times)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(times) : : "cc");
}

static void *count_in_thread(void *unused)
{
    count_down(7000);
    return unused;
}

static void counted(void)
{
    for (int step = 0; step < 50; step++) {
        sonde_phase("short");
        count_down(1000);
        sonde_phase("long");
        count_down(100000);
    }
    sonde_phase("threaded");
    pthread_t helper;
    pthread_create(&helper, NULL, count_in_thread, NULL);
    pthread_join(helper, NULL);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"steps", steps},
                 {"children", children},
                 {"names", many_names},
                 {"dearer", dearer},
                 {"counted", counted}};
    for (size_t index = 0; count > 1 && index < sizeof cases / sizeof *cases; index++) {
        if (strcmp(words[1], cases[index].name) == 0)
            cases[index].run();
    }
}
