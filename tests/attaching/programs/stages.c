/* Does what its arguments say, in order, and prints the CPU time that it took after `wait`. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../work.h"

DEFINE_WORK(longer, 0.2)
DEFINE_WORK(shorter, 0.1)
DEFINE_WORK(in_thread, 0.1)
DEFINE_WORK(in_child, 0.1)
DEFINE_WORK(below_array, 0.1)

static void *run_thread(void *unused)
{
    CHECK(pthread_setname_np(pthread_self(), "late") == 0);
    in_thread();
    return unused;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *outlive_main(void *unused)
{
    getchar();
    in_thread();
    return unused;
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

DISTINCT static void fork_child(void)
{
    if (fork() == 0) {
        in_child();
        _exit(0);
    }
    CHECK(wait(NULL) > 0);
}

static void fork_brief_children(void)
{
    for (int count = 0; count < 40; count++) {
        if (fork() == 0) {
            work(0.005);
            _exit(0);
        }
        CHECK(wait(NULL) > 0);
    }
}

static double seconds_of_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    struct timeval user = usage.ru_utime, system = usage.ru_stime;
    return (double)(user.tv_sec + system.tv_sec) + 1e-6 * (double)(user.tv_usec + system.tv_usec);
}

DISTINCT static void read_zeros(void)
{
    static char room[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.2;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        CHECK(read(zeros, room, sizeof room) > 0);
}

/* Even a stop without a handler would end this call early. */
DISTINCT static void doze(void)
{
    CHECK(epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, 1000) == 0);
}

DISTINCT static void hold_array(void)
{
    char array[100000];
    memset(array, 1, sizeof array);
    below_array();
    __asm__ volatile("" : : "r"(array) : "memory");
}

#ifndef STATIC
static void call_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, "enter"))();
    dlclose(plugin);
}
#endif

static void take_plain_step(const char *step)
{
    if (strcmp(step, "work") == 0) {
        longer();
        shorter();
    } else if (strcmp(step, "thread") == 0) {
        pthread_join(start(run_thread), NULL);
    } else if (strcmp(step, "idlers") == 0) {
        for (int count = 0; count < 200; count++)
            start(idle);
    } else if (strcmp(step, "child") == 0) {
        fork_child();
    } else if (strcmp(step, "brief") == 0) {
        fork_brief_children();
    } else if (strcmp(step, "kernel") == 0) {
        read_zeros();
    } else if (strcmp(step, "doze") == 0) {
        doze();
    } else if (strcmp(step, "deep") == 0) {
        hold_array();
    } else if (strcmp(step, "undumpable") == 0) {
        CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
    }
}

int main(int count, char **steps)
{
    double before = 0, children_before = 0;
    setbuf(stdout, NULL);
    for (int index = 1; index < count; index++) {
        if (strcmp(steps[index], "wait") == 0) {
            puts("ready");
            getchar();
            before = before ?: seconds_on(CLOCK_PROCESS_CPUTIME_ID);
            children_before = children_before ?: seconds_of_children();
        } else if (strcmp(steps[index], "tell") == 0) {
            printf("%f\n", seconds_of_children() - children_before);
        } else if (strcmp(steps[index], "leave") == 0) {
            start(outlive_main);
            puts("ready");
            pthread_exit(NULL);
        } else if (strcmp(steps[index], "exec") == 0) {
            execv(steps[index + 1], steps + index + 1);
        } else if (strcmp(steps[index], "fail") == 0) {
            return 3;
#ifndef STATIC
        } else if (strcmp(steps[index], "plugin") == 0) {
            call_plugin(steps[++index]);
#endif
        } else {
            take_plain_step(steps[index]);
        }
    }
    return printf("%f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID) - before) < 0;
}
