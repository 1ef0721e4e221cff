/* About a second in OpenBLAS's assembly kernels, which have no unwind data. */
#include <stdlib.h>
#include <time.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

int main(void)
{
    const int n = 700;
    const double one = 1;
    double *a = calloc(3 * (size_t)n * n, sizeof *a);
    double *b = a + n * n;
    double *c = b + n * n;
    while (clock() < CLOCKS_PER_SEC)
        dgemm_("N", "T", &n, &n, &n, &one, a, &n, b, &n, &one, c, &n);
    free(a);
}
