/* Loops that look like those in kernels.c, but for which the same remedies would be wrong. */
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void

enum {
    SIDE = 64,
    SIZE = SIDE * SIDE,
};

double grid[SIDE][SIDE], x[SIZE + 1], y[SIZE + 1], total;
volatile int one = 1;

KERNEL multiplying(int n)
{
    double p = 1;
    for (int i = 0; i < n; i++)
        p *= x[i];
    total = p;
}

KERNEL subtracting(int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s -= x[i] * x[i];
    total = s;
}

KERNEL alternating(int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s = x[i] * x[i] - s;
    total = s;
}

KERNEL lagging(int n, int lag, double *a)
{
    double s = 0;
    for (int i = 0; i < n; i++) {
        s += a[i];
        a[lag + i] = 0.5 * a[i] + 1;
    }
    total = s;
}

KERNEL looking_back(int n, int lag, double *a)
{
    for (int i = lag; i < n; i++) {
        int earlier = i - lag;
        a[i] = 0.5 * a[earlier] + 1;
    }
}

KERNEL mirroring(int n, double *a)
{
    for (int i = 0; i < n; i++)
        a[i] = 0.5 * a[n - i] + 1;
}

KERNEL peaking(int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        y[i] = s = fmax(0.5 * s, x[i]) + 1;
}

KERNEL sweeping(int side)
{
    for (int j = 1; j < side; j++) {
        for (int i = 0; i < side; i++)
            grid[i][j] = 0.5 * grid[i][j - 1] + 1;
    }
}

KERNEL skewing(int side)
{
    for (int j = 1; j < side; j++) {
        for (int i = 0; i < side - 1; i++)
            grid[i][j] = 0.5 * grid[i + 1][j - 1] + 1;
    }
}

KERNEL substituting(int side)
{
    for (int i = 0; i < side; i++) {
        double s = x[i];
        for (int j = 0; j < i; j++)
            s -= grid[j][i] * y[j];
        y[i] = s / side;
    }
}

int main(void)
{
    int n = SIZE * one, side = SIDE * one;
    for (int i = 0; i < n; i++)
        x[i] = 1;
    for (int pass = 0; pass < 100; pass++) {
        multiplying(n);
        subtracting(n);
        alternating(n);
        lagging(n, one, y + one - 1);
        looking_back(n, one, y + one - 1);
        mirroring(n, y + one - 1);
        peaking(n);
        sweeping(side);
        skewing(side);
        substituting(side);
    }
    printf("%g\n", total);
    return 0;
}
