/* Fills a large buffer in each step. Usage: buffers afresh|kept */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 5 * 1000 * 1000, /* Past the size up to which glibc keeps what is freed. */
    STEPS = 12,
};

__attribute__((noinline)) static double fill(double *values)
{
    values[0] = 1;
    for (int i = 1; i < SIZE; i++)
        values[i] = 0.5 * values[i - 1] + 1;
    return values[SIZE - 1];
}

__attribute__((noinline)) static double step(void)
{
    double *values = malloc(SIZE * sizeof *values); /* the allocation */
    double last = fill(values);
    free(values);
    return last;
}

int main(int argc, char **argv)
{
    double sum = 0, *kept = argc > 1 && strcmp(argv[1], "kept") == 0 ? calloc(SIZE, 8) : NULL;
    for (int left = STEPS; left > 0; left--)
        sum += kept ? fill(kept) : step();
    free(kept);
    printf("%g\n", sum);
    return 0;
}
