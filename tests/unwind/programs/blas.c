/* OpenBLAS's kernels have no unwind data. */
#include <stddef.h>

enum {
    N = 13
};

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);
void dtrsm_(const char *, const char *, const char *, const char *, const int *, const int *,
            const double *, const double *, const int *, double *, const int *);
void zgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

static double a[2 * N * N], b[2 * N * N], c[2 * N * N];

void workload(void)
{
    const int n = N;
    const double scale[] = {1.5, 0.5};
    dgemm_("N", "T", &n, &n, &n, scale, a, &n, b, &n, scale, c, &n);
    zgemm_("N", "N", &n, &n, &n, scale, a, &n, b, &n, scale, c, &n);
    dtrsm_("L", "U", "N", "U", &n, &n, scale, a, &n, b, &n);
}

/* The first call allocates buffers. */
void prepare(void)
{
    workload();
}
