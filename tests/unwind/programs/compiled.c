/* The kinds of frame that compilers make, and calls through the PLT, libc, libm and the vDSO. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SEPARATE __attribute__((noinline))

volatile int size = 24;
volatile double sink;

SEPARATE void touch(char *bytes, int count)
{
    memset(bytes, 1, count);
}

SEPARATE int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

SEPARATE void variable_frame(int count, int depth)
{
    char bytes[count * 16];
    touch(bytes, 4);
    if (depth)
        variable_frame(count + 1, depth - 1);
    sink += bytes[0];
}

SEPARATE void aligned_frame(void)
{
    _Alignas(64) char bytes[128];
    touch(bytes, size);
}

/* GCC reaches the arguments of such a frame through an expression. */
SEPARATE void aligned_variable_frame(int count)
{
    _Alignas(64) char aligned[64];
    char bytes[count];
    touch(aligned, size);
    touch(bytes, count);
}

SEPARATE void large_frame(void)
{
    char bytes[1 << 20];
    touch(bytes, size);
}

SEPARATE long stack_arguments(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + b + c + d + e + f + g + h + fibonacci(2);
}

SEPARATE void tail_call(int count)
{
    aligned_variable_frame(count + 1);
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

void workload(void)
{
    int numbers[] = {5, 3, 8, 1, 9, 2};
    char text[64];
    struct timespec now;
    sink = fibonacci(size / 4);
    variable_frame(size, 2);
    aligned_frame();
    tail_call(size);
    large_frame();
    sink = (double)stack_arguments(size, 2, 3, 4, 5, 6, size, size);
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
    snprintf(text, sizeof text, "%g", pow(size, 1.7));
    clock_gettime(CLOCK_MONOTONIC, &now);
}
