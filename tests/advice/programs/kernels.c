/* One loop for each cause of slowness. MENDED follows sonde's advice, apart from its flags.
 * Usage: kernels PASSES [NAME] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) void

enum {
    SIDE = 48,
    SIZE = SIDE * SIDE,
};

double arrays[9][SIZE + 8], total;
int table[SIZE];

KERNEL plain(int n, double *a, const double *b)
{
    for (int i = 0; i < n; i++) /* in plain */
        a[i] = 0.5 * a[i] + b[i] * (b[i] + 1);
}

KERNEL summing(int n, double *a, const double *b)
{
    double s = 0;
#if defined(MENDED) && defined(__clang__)
#pragma clang loop vectorize(enable)
#elif defined(MENDED)
#pragma omp simd reduction(+ : s)
#endif
    for (int i = 0; i < n; i++) /* in summing */
        s += a[i] * b[i] + b[i];
    total = s;
}

KERNEL branching(int n, double *a, const double *b)
{
    for (int i = 0; i < n; i++) { /* in branching */
        if (b[i] > 1.1)
            a[i] = (b[i] - 1) / (b[i] + 1);
    }
}

KERNEL upwind(int n, double *a, const double *b)
{
    for (int i = 2; i < n; i++) { /* in upwind */
#ifdef MENDED
        double w = 0.5 + copysign(0.5, a[i] - 1.2);
        a[i] = (w * b[i - 2] + (1 - w) * b[i + 1]) / b[i];
#else
        int from = a[i] > 1.2 ? i - 2 : i + 1;
        a[i] = b[from] / b[i];
#endif
    }
}

KERNEL roots(int n, double *a, const double *b)
{
    for (int i = 0; i < n; i++) /* in roots */
        a[i] = sqrt(b[i]);
}

KERNEL rounding(int n, double *a, const double *b)
{
    for (int i = 0; i < n / 4; i++) { /* in rounding */
#ifdef MENDED
        a[i] = b[(long)(b[i] + copysign(0.5, b[i]))];
#else
        a[i] = b[lround(b[i])];
#endif
    }
}

KERNEL mix(int n, double *a, double *b, double *c, double *d, const double *e, const double *f,
           const double *g, const double *h)
{
#if defined(MENDED) && defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#elif defined(MENDED)
#pragma GCC ivdep
#endif
    for (int i = 0; i < n; i++) { /* in overlapping */
        a[i] = e[i] * f[i] + 1;
        b[i] = f[i] * g[i] + 1;
        c[i] = g[i] * h[i] + 1;
        d[i] = h[i] * e[i] + 1;
    }
}

KERNEL overlapping(int n, double *a, const double *b)
{
    /* Through a volatile, the compiler cannot see that they are apart. */
    double(*volatile more)[SIZE + 8] = arrays;
    mix(n / 2, a, more[2], more[3], more[4], b, more[5], more[6], more[7]);
}

KERNEL columns(int n, double *a, const double *b)
{
    int side = n / SIDE;
#ifdef MENDED
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++)
#else
    for (int j = 0; j < side; j++) {   /* around columns */
        for (int i = 0; i < side; i++) /* in columns */
#endif
            a[i * SIDE + j] = 0.5 * a[i * SIDE + j] + b[i * SIDE + j];
    }
}

KERNEL product(int n, double *restrict a, const double *b)
{
    int side = n / SIDE;
#ifdef MENDED
    memset(a, 0, side * sizeof *a);
    for (int k = 0; k < side; k++) {
        for (int j = 0; j < side; j++)
            a[j] += b[k] * b[k * SIDE + j] + b[k * SIDE + j];
    }
#else
    for (int j = 0; j < side; j++) {
        double s = 0;
        for (int k = 0; k < side; k++) /* in product */
            s += b[k] * b[k * SIDE + j] + b[k * SIDE + j];
        a[j] = s;
    }
#endif
}

KERNEL collapsed(int n, double *a, const double *b)
{
    int side = n / SIDE;
#ifdef MENDED
#pragma omp parallel for num_threads(1)
#else
#pragma omp parallel for num_threads(1) collapse(2)
#endif
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) /* in collapsed */
            a[i * SIDE + j] = 2 * b[i * SIDE + j];
    }
}

KERNEL outer_maths(int n, double *a, const double *b)
{
    int count = n / 16, few = n / SIZE * 3;
    for (int i = 0; i < count; i++) { /* in outer_maths */
        double v = 1;
        for (int k = 0; k < few; k++)
            v += b[i * few + k];
#ifdef MENDED
        a[i] = v;
    }
    for (int i = 0; i < count; i++) {
        double v = a[i];
#endif
        a[i] = pow(v, 1.4); /* the outer call */
    }
}

/* No rule has anything to say about the rest. */

KERNEL recurrence(int n, double *a, const double *b)
{
    for (int i = 1; i < n; i++) /* in recurrence */
        a[i] = 0.5 * a[i - 1] + b[i];
}

KERNEL running_sum(int n, double *a, const double *b)
{
    double s = 0;
    for (int i = 0; i < n; i++) { /* in running_sum */
        s += b[i];
        a[i] = s;
    }
}

KERNEL series(int n, double *a, const double *b)
{
    double s = *a;
    for (int i = 0; i < n / 16; i++) /* in series */
        s = pow(b[i] + s * 1e-9, 1.4);
    total = s;
}

KERNEL gathering(int n, double *a, const double *b)
{
    for (int i = 0; i < n; i++) /* in gathering */
        a[table[i]] += b[i];
}

KERNEL searching(int n, double *a, const double *b)
{
    for (int i = 0; i < n && b[i] < 9; i++) /* in searching */
        a[i] = 2 * b[i] + 1;
}

KERNEL transposing(int n, double *a, const double *b)
{
    int side = n / SIDE;
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) /* in transposing */
            a[i * SIDE + j] = 2 * b[j * SIDE + i];
    }
}

#define NAMED(kernel) #kernel, kernel

static const struct {
    const char *name;
    void (*run)(int n, double *a, const double *b);
} kernels[] = {{NAMED(plain)},       {NAMED(summing)},   {NAMED(branching)},   {NAMED(upwind)},
               {NAMED(roots)},       {NAMED(rounding)},  {NAMED(overlapping)}, {NAMED(columns)},
               {NAMED(product)},     {NAMED(collapsed)}, {NAMED(outer_maths)}, {NAMED(recurrence)},
               {NAMED(running_sum)}, {NAMED(series)},    {NAMED(gathering)},   {NAMED(searching)},
               {NAMED(transposing)}};

int main(int argc, char **argv)
{
    for (int i = 0; i < 9 * SIZE; i++) {
        arrays[i / SIZE][i % SIZE] = 1 + i % 7 / 7.0;
        table[i % SIZE] = i * 7 % SIZE;
    }
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        int passes = argc < 3 || strcmp(argv[2], kernels[k].name) == 0 ? atoi(argv[1]) : 0;
        while (passes-- > 0)
            kernels[k].run(SIZE, arrays[0], arrays[1]);
    }
    printf("%g\n", total + arrays[0][5]);
    return 0;
}
