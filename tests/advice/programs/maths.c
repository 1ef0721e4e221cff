/* One maths call in a loop. CALL is the expression, in terms of x. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef CALL
#define CALL pow(x, 1.5)
#endif
#ifndef REAL
#define REAL double
#endif

enum {
    SIZE = 1024
};

static REAL in[SIZE], out[SIZE];
REAL variable = 1.5;

__attribute__((noinline)) static void transform(void)
{
    for (int i = 0; i < SIZE; i++) {
        REAL x = in[i];
        out[i] = CALL; /* the call */
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < SIZE; i++)
        in[i] = 1 + (REAL)i / SIZE;
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left--) {
        transform();
        in[0] = out[SIZE - 1];
    }
    printf("%g\n", out[0]);
    return 0;
}
