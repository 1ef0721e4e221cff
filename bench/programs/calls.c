/* Does nothing but call: once in every 14 instructions. */
#include <stdio.h>

__attribute__((noinline)) static long fibonacci(long number)
{
    if (number < 2)
        return number;
    long first = fibonacci(number - 1);
    __asm__ volatile("" : "+r"(first));
    long second = fibonacci(number - 2);
    __asm__ volatile("" : "+r"(second));
    return first + second;
}

int main(void)
{
    printf("%ld\n", fibonacci(40));
    return 0;
}
