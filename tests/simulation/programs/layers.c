/* Small calls that miss. It uses no library and has its own stack, so every address is fixed. */
enum {
    ROUNDS = 5000,
    LINE = 64,
    WORDS = 1024
};

#define CALLED __attribute__((noipa, aligned(128))) static

static _Alignas(4096) volatile char lines[3 * ROUNDS + 1][LINE];
static _Alignas(4096) volatile unsigned words[WORDS];
__attribute__((used)) static _Alignas(4096) char stack[4096];
static unsigned next_line = 1; /* Valgrind names functions only in a program that has data. */

CALLED int read_line(void)
{
    return lines[next_line++][0];
}

CALLED int inner(void)
{
    return read_line() + read_line();
}

CALLED void scatter(unsigned round)
{
    for (unsigned step = 0; step < round % 5; step++)
        words[(round + step) * 37 % WORDS] = round;
}

__attribute__((used)) CALLED int outer(void)
{
    int sum = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        sum += read_line() + inner();
        scatter(round);
    }
    return sum;
}

__asm__(".text; .globl _start; .type _start, @function\n"
        "_start: lea stack+4096(%rip), %rsp; call outer\n"
        "mov %eax, %edi; mov $60, %eax; syscall; .size _start, . - _start");
