/* Loops whose code does not lie in one stretch, or whose closing branch has another line. */
#include <stdio.h>
#include <stdlib.h>

#define CASES(value)                                                                               \
    switch (value) {                                                                               \
    case 0:                                                                                        \
        WORK(1);                                                                                   \
        break;                                                                                     \
    case 1:                                                                                        \
        WORK(2);                                                                                   \
        break;                                                                                     \
    case 2:                                                                                        \
        WORK(3);                                                                                   \
        break;                                                                                     \
    case 3:                                                                                        \
        WORK(4);                                                                                   \
        break;                                                                                     \
    case 4:                                                                                        \
        WORK(5);                                                                                   \
        break;                                                                                     \
    }
#define WORK(n) __asm__ volatile("imul $" #n ", %0, %0; imul $7, %0, %0" : "+r"(sum))

unsigned char codes[4096];
double a[64][64], b[64][64];

__attribute__((noinline)) static long switches(int count, long sum)
{
    for (int i = 0; i < count; i++) { /* two switches */
        CASES(codes[i])
        CASES(codes[i + 1])
    }
    return sum;
}

__attribute__((cold, noinline)) void rare(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) static long unlikely(int count, long sum)
{
    for (int i = 0; i < count; i++) { /* a cold part */
        if (codes[i] == 1) {
            rare();
            WORK(9);
            WORK(9);
        }
        WORK(3);
    }
    return sum;
}

static inline double half(double x)
{
    return 0.5 * x;
}

__attribute__((noinline)) static void parallel(int count)
{
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < count; i++) { /* shared out */
#pragma omp simd
        for (int j = 0; j < count; j++) { /* vectorised */
            a[i][j] = half(b[i][j]) + 1;
            b[i][j] = half(a[i][j]);
        }
    }
}

int main(int argc, char **argv)
{
    long sum = 1;
    for (int i = 0; i < 4096; i++)
        codes[i] = (unsigned char)(i % 5);
    for (int left = atoi(argv[1]); left > 0; left--) {
        sum = unlikely(998 + argc, switches(998 + argc, sum));
        parallel(62 + argc);
    }
    printf("%ld\n", sum);
    return 0;
}
