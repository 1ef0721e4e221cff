/* Loops whose operations, traffic and bound are known. Usage: kernels LAST_LEVEL_BYTES */
#include <emmintrin.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) static

enum {
    SWEEPS = 2,
    BLOCK = 32,
    BLOCKED = 640,
    NAIVE_ROWS = 320,
    NAIVE_DEPTH = 1024,
    NAIVE_COLUMNS = 24,
    WIDTH = 1000,
    HOPS = 200000,
};

KERNEL void triad(long count, double *restrict a, const double *restrict b,
                  const double *restrict c)
{
    for (long i = 0; i < count; i++) /* triad */
        a[i] = b[i] + 3 * c[i];
}

KERNEL void streaming(long count, double *a, const double *b, const double *c)
{
    for (long i = 0; i < count; i += 2)
        _mm_stream_pd(&a[i], _mm_load_pd(&b[i]) + 3 * _mm_load_pd(&c[i]));
    _mm_sfence();
}

KERNEL void stencil(long rows, double (*restrict out)[WIDTH], double (*restrict in)[WIDTH])
{
    for (long i = 1; i < rows - 1; i++)
        for (int j = 4; j < WIDTH - 4; j++)
            out[i][j] = 0.25 * (in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1]);
}

typedef double tile[BLOCK][BLOCK];

KERNEL void blocked(double (*restrict c)[BLOCK], double (*restrict a)[BLOCK],
                    double (*restrict b)[BLOCK])
{
    for (int i = 0; i < BLOCK; i++)
        for (int k = 0; k < BLOCK; k++)
            for (int j = 0; j < BLOCK; j++)
                c[i][j] += a[i][k] * b[k][j];
}

/* Walks down the columns of b, whose rows are an odd number of lines apart. */
KERNEL __attribute__((optimize("no-tree-vectorize", "no-loop-interchange"))) void
naive(double *c, const double *a, const double *b)
{
    for (int i = 0; i < NAIVE_ROWS; i++) {
        for (int j = 0; j < NAIVE_COLUMNS; j++) {
            double sum = 0;
            for (int k = 0; k < NAIVE_DEPTH; k++)
                sum += a[i * NAIVE_DEPTH + k] * b[k * NAIVE_COLUMNS + j];
            c[i * NAIVE_COLUMNS + j] = sum;
        }
    }
}

KERNEL double chase(const long *next)
{
    double sum = 0;
    for (long hop = 0, place = 0; hop < HOPS; hop++) {
        place = next[place];
        sum += (double)place;
    }
    return sum;
}

KERNEL long scramble(long seed)
{
    unsigned long bits = seed;
    for (long step = 0; step < 20000000; step++)
        bits = (bits ^ step) + (bits >> 3);
    return (long)bits;
}

int main(int count, char **words)
{
    (void)count;
    long rows = 2 * atol(words[1]) / (WIDTH * (long)sizeof(double)), length = rows * WIDTH;
    double *a = aligned_alloc(64, length * sizeof *a), *b = aligned_alloc(64, length * sizeof *b);
    double *c = aligned_alloc(64, length * sizeof *c);
    long lines = 1L << (63 - __builtin_clzl(length / 8));
    long *next = aligned_alloc(64, lines * 64);
    /* This visits every line before it repeats one. */
    for (long line = 0; line < lines; line++)
        next[8 * line] = 8 * ((line * 1664525 + 1013904223) & (lines - 1));
    for (long i = 0; i < length; i++)
        a[i] = b[i] = c[i] = 1;

    for (int sweep = 0; sweep < SWEEPS; sweep++)
        triad(length, a, b, c);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        streaming(length, a, b, c);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        stencil(rows, (double(*)[WIDTH])b, (double(*)[WIDTH])a);
    double sum = chase(next);
    naive(a, b, c);
    enum {
        TILES = BLOCKED / BLOCK
    };
    for (int step = 0; step < TILES * TILES * TILES; step++) {
        int i = step / (TILES * TILES), j = step / TILES % TILES, k = step % TILES;
        blocked(((tile *)a)[i * TILES + j], ((tile *)b)[i * TILES + k], ((tile *)c)[k * TILES + j]);
    }
    printf("%ld %g\n", scramble(length), sum + a[5]);
    return 0;
}
