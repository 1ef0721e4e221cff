/* What compilers make of ordinary code: switches, pointers to functions, tail calls, recursion and
 * calls into libraries. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART static long square(long value)
{
    return value * value;
}

APART static long halve(long value)
{
    return value / 2;
}

APART static long either(long value)
{
    return value % 3 ? square(value) : halve(value);
}

APART static long tree(long depth)
{
    return depth < 2 ? either(depth + 4) : tree(depth - 1) ^ (3 * tree(depth - 2));
}

APART static long choose(long value)
{
    switch (value % 7) {
    case 0:
        return value + 11;
    case 1:
        return square(value) + 1;
    case 2:
        return value * 5;
    case 3:
        return halve(value) - 2;
    case 4:
        return value << 3;
    case 5:
        return value ^ 99;
    default:
        return -value;
    }
}

int main(void)
{
    static long (*volatile steps[])(long) = {square, halve, either, choose, labs};
    double sum = 0;
    for (long index = 0; index < 5000; index++)
        sum += (double)steps[index % 5](index) + pow((double)index, 0.3); /* powers */
    printf("%.17g %ld\n", sum, tree(15));
    return 0;
}
