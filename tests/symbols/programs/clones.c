/* Functions that the compiler inlines, clones and splits, and two with names like mangled types. */
#include <stdio.h>
#include <stdlib.h>

enum {
    CALLS = 1000
};

static volatile double sink;

static inline __attribute__((always_inline)) double innermost(double x)
{
    return 1 / (x + sink); /* in innermost */
}

static inline __attribute__((always_inline)) double middle(double x)
{
    return innermost(x) * x; /* calls innermost */
}

static __attribute__((noinline)) void a(int count)
{
    for (int i = 0; i < count; i++)
        sink = middle(i + 1); /* calls middle */
}

static __attribute__((noinline, cold)) void complain(int value)
{
    sink = value;
}

static __attribute__((noinline)) void f(int value, int scale)
{
    if (value % 7 == 0) {
        complain(value);
        sink = sink * scale;
    }
    sink = sink + value * scale;
}

static __attribute__((noinline)) void like_fortran_(void)
{
    sink = sink / 3;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 10;
    int calls = argc > 2 ? atoi(argv[2]) : CALLS;
    for (int i = 0; i < calls; i++) {
        a(count);
        f(i, 3);
        like_fortran_();
    }
    printf("%d\n", sink != 0);
    return 0;
}
