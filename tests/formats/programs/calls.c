/* The counts: leaf runs 3 * 10 + 5 times, factorial 6, and even and odd 4 each. */
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) static void leaf(long steps)
{
    for (long step = 0; step < steps; step++)
        sink += step;
}

__attribute__((noinline)) static void middle(long steps)
{
    for (volatile int round = 0; round < 10; round++)
        leaf(steps); /* from middle */
}

__attribute__((noinline)) static long factorial(long number, long steps)
{
    for (long step = 0; step < steps; step++)
        sink += step;
    volatile long rest = number > 1 ? factorial(number - 1, steps) : 1;
    return number * rest;
}

static void odd(int depth);

__attribute__((noinline)) static void even(int depth)
{
    odd(depth - 1);
    sink++;
}

__attribute__((noinline)) static void odd(int depth)
{
    if (depth > 0)
        even(depth - 1);
    sink++;
}

int main(int count, char **arguments)
{
    long steps = count > 1 ? atol(arguments[1]) : 100;
    for (volatile int round = 0; round < 3; round++)
        middle(steps);
    for (volatile int round = 0; round < 5; round++)
        leaf(steps); /* from main */
    sink += factorial(6, steps);
    even(7);
    return 0;
}
