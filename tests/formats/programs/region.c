/* All of the time goes to the parallel region of compute, and none to the function before it. */
static volatile double sink;

__attribute__((noinline)) static void bystander(void)
{
    sink = 1;
}

__attribute__((noinline)) static void compute(long steps)
{
#pragma omp parallel num_threads(1)
    for (long step = 0; step < steps; step++)
        sink = sink * 0.5 + 1;
}

int main(void)
{
    bystander();
    compute(60000000);
    return 0;
}
