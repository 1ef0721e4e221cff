/* One function for each place that code can run in. Each loop makes ROUNDS iterations a call. */
#define ROUNDS 100000
#define WORKER(name)                                                                               \
    __attribute__((noinline)) void name(void)                                                      \
    {                                                                                              \
        for (volatile int round = 0; round < ROUNDS; round++)                                      \
            ;                                                                                      \
    }

WORKER(in_serial)
WORKER(in_first)
WORKER(in_second)
WORKER(in_both)
WORKER(in_and_outside)

int main(void)
{
    in_serial();
    in_and_outside();
#pragma omp parallel num_threads(2) /* first */
    {
        in_first();
        in_both();
    }
#pragma omp parallel num_threads(2) /* second */
    {
        in_both();
        in_and_outside();
        in_second();
    }
    return 0;
}
