/* The same arithmetic on a small array, by all threads and by one. */
enum {
    LENGTH = 512,
    ROUNDS = 40000
};

#define SPIN(values)                                                                               \
    for (int round = 0; round < ROUNDS; round++)                                                   \
        for (int i = 0; i < LENGTH; i++)                                                           \
            (values)[i] = 0.5 * (values)[i] + 1;

__attribute__((noipa)) static void by_all(double *values)
{
    SPIN(values)
}

__attribute__((noipa)) static void by_one(double *values)
{
    SPIN(values)
}

int main(void)
{
#pragma omp parallel
    by_all((double[LENGTH]){0});
    by_one((double[LENGTH]){0});
    return 0;
}
