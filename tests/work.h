/* Work of a known CPU time, for the tests' programs. It is spent in the function that asks. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* Keeps a function's own frame and name. */
#define DISTINCT __attribute__((noinline, used))

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

ALWAYS_INLINE double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A chain of multiplications, whose pace does not depend on where the loop lies. */
ALWAYS_INLINE void multiply(long times)
{
    for (long product = 3; times > 0; times--)
        __asm__ volatile("imul %0, %0" : "+r"(product) : : "cc");
}

/* Until near the end it seldom reads the clock, since a sample in that system call has no stack. */
ALWAYS_INLINE void work(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    do {
        multiply(seconds > 0.003 ? 500000 : 50000);
        seconds = end - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    } while (seconds > 0);
}

/* Defines a function that the compiler cannot merge with its like. */
#define DEFINE_WORK(name, seconds)                                                                 \
    DISTINCT static void name(void)                                                                \
    {                                                                                              \
        work(seconds);                                                                             \
        __asm__ volatile("# " #name);                                                              \
    }
