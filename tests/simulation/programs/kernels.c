/* Loops with unlike habits in the cache and the branch predictor. Only `main` calls a library. */
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 256,
    NODES = 1 << 16
};

#define KERNEL __attribute__((noinline)) static

static _Alignas(4096) double left[SIDE][SIDE], right[SIDE][SIDE];
static _Alignas(4096) unsigned next[NODES];
static _Thread_local volatile unsigned long tally;
static unsigned long shared_tally;

KERNEL void fill(void)
{
    for (unsigned node = 0; node < NODES; node++) {
        next[node] = (node * 40501 + 12345) % NODES;
        left[node / SIDE][node % SIDE] = node % 7;
    }
}

KERNEL void transpose(void)
{
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            right[column][row] += left[row][column];
    }
}

KERNEL unsigned chase(void)
{
    unsigned node = 0;
    for (int step = 0; step < 4 * NODES; step++) {
        node = next[node];
        if (node & 0x400)
            tally++;
    }
    return node;
}

KERNEL unsigned halve(unsigned value)
{
    return value / 2;
}

KERNEL unsigned lock(unsigned value)
{
    return value + __atomic_fetch_add(&shared_tally, 1, __ATOMIC_SEQ_CST);
}

KERNEL unsigned dispatch(void)
{
    static unsigned (*volatile const choices[])(unsigned) = {halve, lock};
    unsigned value = 1;
    for (unsigned node = 0; node < NODES; node++)
        value = choices[next[node] >> 9 & 1](value);
    return value;
}

KERNEL void strings(void)
{
    void *source = left, *target = right;
    /* Valgrind drops a test whose outcome it can foresee. */
    volatile unsigned long size = sizeof left;
    unsigned long count = size / 16;
    __asm__ volatile("rep movsq" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
    source = left, target = right, count = size;
    __asm__ volatile("repe cmpsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory", "cc");
}

int main(void)
{
    fill();
    transpose();
    strings();
    printf("%u %u\n", chase(), dispatch());
    return 0;
}
