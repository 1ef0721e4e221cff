/* usage COMMAND...: runs it, and prints its own seconds, CPU seconds and peak megabytes. Behind a
 * profiler, that leaves the profiler's other processes out. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **arguments)
{
    double start = now();
    pid_t child = count > 1 ? fork() : -1;
    if (child == 0) {
        execvp(arguments[1], arguments + 1);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return 1;
    struct timeval cpu = {usage.ru_utime.tv_sec + usage.ru_stime.tv_sec,
                          usage.ru_utime.tv_usec + usage.ru_stime.tv_usec};
    printf("usage: %f %f %f\n", now() - start, (double)cpu.tv_sec + 1e-6 * (double)cpu.tv_usec,
           (double)usage.ru_maxrss / 1024);
    return status != 0;
}
