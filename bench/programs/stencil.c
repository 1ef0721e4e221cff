/* Jacobi sweeps over a square grid, with a parallel region for each. */
#include <stdio.h>

enum {
    SIDE = 400,
    SWEEPS = 12000
};

static double grids[2][SIDE][SIDE];

int main(void)
{
    for (int column = 0; column < SIDE; column++)
        grids[0][0][column] = grids[1][0][column] = 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double(*old)[SIDE] = grids[sweep % 2], (*next)[SIDE] = grids[1 - sweep % 2];
#pragma omp parallel for
        for (int row = 1; row < SIDE - 1; row++) {
            for (int column = 1; column < SIDE - 1; column++) {
                next[row][column] = 1e-9 + 0.25 * (old[row - 1][column] + old[row + 1][column] +
                                                   old[row][column - 1] + old[row][column + 1]);
            }
        }
    }
    printf("%.17g\n", grids[0][SIDE / 8][SIDE / 2]);
    return 0;
}
