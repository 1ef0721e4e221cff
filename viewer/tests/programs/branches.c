/* A loop of 100 rounds over more blocks than a control-flow graph shows, and a strided loop. */
static volatile int sink, choice = 1;
static double grid[1000][1000];

#define TWICE(code) code code
#define STEP                                                                                       \
    if (choice)                                                                                    \
        sink += sink * sink;

__attribute__((noipa)) static void decide(int rounds)
{
    do {
        TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(STEP))))))
    } while (--rounds > 0);
}

__attribute__((noipa)) static void decay(double values[1000][1000], long size)
{
    for (long column = 0; column < size; column++) {
        for (long row = 0; row < size; row++)
            values[row][column] = values[row][column] * 0.5 + 1;
    }
}

int main(void)
{
    decide(100);
    decay(grid, 1000);
    return 0;
}
