/* Adds one matrix to another, by rows; or with ACROSS, by columns. */
#include <stdio.h>
#include <stdlib.h>

#ifndef SIZE
#define SIZE 32
#endif

double a[SIZE][SIZE], b[SIZE][SIZE];

__attribute__((noinline)) void add(int size, double (*to)[SIZE], double (*from)[SIZE])
{
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) { /* the inner loop */
#ifdef ACROSS
            to[j][i] += 0.5 * from[j][i];
#else
            to[i][j] += 0.5 * from[i][j];
#endif
        }
    }
}

int main(int argc, char **argv)
{
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left--)
        add(SIZE + 2 - argc, a, b);
    printf("%g\n", a[1][1]);
    return 0;
}
