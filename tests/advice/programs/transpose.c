/* Transposes a matrix, which strides in either order of its loops. BLOCK mends that. */
#include <stdio.h>
#include <stdlib.h>

#ifndef SIZE
#define SIZE 1040
#endif
#ifndef BLOCK
#define BLOCK SIZE
#endif

double a[SIZE][SIZE], b[SIZE][SIZE];

__attribute__((noinline)) static void transpose(int rows, int columns, int size)
{
    int last_row = rows + BLOCK < size ? rows + BLOCK : size;
    int last_column = columns + BLOCK < size ? columns + BLOCK : size;
    for (int i = rows; i < last_row; i++) {
        for (int j = columns; j < last_column; j++) /* the inner loop */
            a[j][i] = b[i][j];
    }
}

int main(int argc, char **argv)
{
    int size = SIZE + 2 - argc;
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE; j += 512)
            b[i][j] = 1;
    }
    for (int left = atoi(argv[1]); left > 0; left--) {
        for (int rows = 0; rows < size; rows += BLOCK) {
            for (int columns = 0; columns < size; columns += BLOCK)
                transpose(rows, columns, size);
        }
    }
    printf("%g\n", a[1][1]);
    return 0;
}
