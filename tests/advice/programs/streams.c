/* Sweeps arrays that fit no cache, twice in a row; or with FUSED, once. With UNTOUCHED,
 * it only uses fresh pages. Usage: streams MEGABYTES */
#include <stdio.h>
#include <stdlib.h>

#ifndef SWEEPS
#define SWEEPS 3
#endif

enum {
    FEW = 500
};

__attribute__((noinline)) static void update(long n, double *a, const double *b)
{
#ifdef FUSED
    for (long i = 0; i < n; i++)
        a[i] = a[i] + b[i] + b[i];
#else
    for (int twice = 0; twice < 2; twice++) {
        for (long i = 0; i < n; i++)
            a[i] = a[i] + b[i];
        __asm__ volatile("" ::: "memory");
    }
#endif
}

__attribute__((noinline)) static void in_cache(long n, double *a, const double *b)
{
    for (long i = 0; i < n; i++)
        a[i] = 0.5 * a[i] + b[i];
}

int main(int argc, char **argv)
{
    long n = atol(argv[1]) << 16;
    double *a = calloc(2 * n, sizeof *a), *b = a + n;
#ifdef UNTOUCHED
    in_cache(n, a, b);
#else
    for (long i = 0; i < 2 * n; i += 512)
        a[i] = 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        update(n, a, b);
    for (long left = 2 * n / FEW; left > 0; left--)
        in_cache(FEW - 2 + argc, a, b);
#endif
    printf("%g\n", a[0]);
    free(a);
    return 0;
}
