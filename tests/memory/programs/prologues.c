/* An allocator whose first instructions all depend on where they are, and a caller that relies on
 * the registers that it leaves alone. */
#include "../../work.h"

_Alignas(64) char arena[1 << 20];
char *next_block = arena;
int releases;

#define FUNCTION(name, code)                                                                       \
    __asm__(".text; .p2align 4; .globl " #name "; .type " #name ", @function; " #name ": " code    \
            "; .size " #name ", . - " #name "; .p2align 4")

#ifdef LOOPS
#define FIRST "1: test %rsp, %rsp; jz 1b;"
#else
#define FIRST
#endif

FUNCTION(malloc, FIRST "mov next_block(%rip), %rax; addq $4096, next_block(%rip); ret");
FUNCTION(calloc, "push %rdi; call malloc; pop %rdi; ret");
FUNCTION(aligned_alloc, "jmp malloc");
FUNCTION(free, "test %edi, %edi; jz 1f; addl $1, releases(%rip); 1: ret");

int main(void)
{
    register long kept __asm__("r11") = 11;
    double real = 0.5;
    long count = 3;
    char *block;
    __asm__ volatile("sub $136, %%rsp; call malloc; add $136, %%rsp" /* kept */
                     : "=a"(block), "+r"(kept), "+x"(real), "+c"(count)
                     : "D"(1000)
                     : "memory", "cc");
    CHECK(kept == 11 && real == 0.5 && count == 3 && block == next_block - 4096);
    int before = releases;
    free(calloc(6, 100)); /* freed */
    free(NULL);
    CHECK(releases == before + 1);
    CHECK(aligned_alloc(64, 640)); /* aligned */
}
