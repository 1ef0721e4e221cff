/* Walks over a working set of the given size, in several ways and from several callers.
 * It has no C library, whose start-up differs by machine and would move the seeded bursts. */
#include <stddef.h>

enum {
    LINE = 64,
    ROUNDS = 60,
    STEPS = 20000
};

#define CALLED __attribute__((noipa)) static

static volatile _Alignas(LINE) char data[8 << 20];
static size_t lines, position;
static unsigned long state = 1;

CALLED void sweep(long steps)
{
    size_t line = position;
    for (long step = 0; step < steps; step++) {
        data[line * LINE] = 1;
        line = line + 1 < lines ? line + 1 : 0;
    }
    position = line;
}

CALLED int probe(long steps, size_t range)
{
    int sum = 0;
    for (long step = 0; step < steps; step++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        sum += data[((state >> 32) * range >> 32) * LINE];
    }
    return sum;
}

CALLED int far(void)
{
    sweep(STEPS);
    return probe(STEPS, lines) + 1;
}

CALLED int near(void)
{
    sweep(STEPS / 10);
    return probe(4 * STEPS, 160) + 1;
}

int main(int count, char **arguments)
{
    size_t size = 0;
    for (const char *digit = arguments[count - 1]; *digit; digit++)
        size = 10 * size + (size_t)(*digit - '0');
    lines = size / LINE;
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += far() + near();
    return sum == 0;
}

__asm__(".text; .globl _start; .type _start, @function\n"
        "_start: mov (%rsp), %edi; lea 8(%rsp), %rsi; call main\n"
        "mov %eax, %edi; mov $60, %eax; syscall; .size _start, . - _start");
