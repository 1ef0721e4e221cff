/* Keeps each OpenMP thread busy for a moment. */
int main(void)
{
#pragma omp parallel
    for (volatile int step = 0; step < 2000000; step++) {
    }
    return 0;
}
