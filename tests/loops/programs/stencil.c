/* A sweep is 20 rows of 40 additions and multiplications, and a sum has 1,000 square roots. */
#include <math.h>
#include <stdlib.h>

enum {
    LENGTH = 1000
};

static double values[LENGTH];
static volatile int rows = 20, columns = 40, length = LENGTH;

static inline double relax(double value)
{
    return 0.5 * value + 3; /* arithmetic */
}

__attribute__((noinline)) static void sweep(int row_count, int column_count)
{
    for (int row = 0; row < row_count; row++) {                 /* outer */
        for (int column = 0; column < column_count; column++) { /* inner */
            values[row * column_count + column] = relax(values[row * column_count + column]);
        }
    }
}

__attribute__((noinline)) static double sum_roots(int count)
{
    double sum = 0;
    for (int index = 0; index < count; index++) /* roots */
        sum += sqrt(values[index]);
    return sum;
}

int main(int count, char **arguments)
{
    int steps = count > 1 ? atoi(arguments[1]) : 3;
    volatile double result = 0;
    for (int step = 0; step < steps; step++) { /* steps */
        sweep(rows, columns);
        result = sum_roots(length);
    }
    return result < 0;
}
