#pragma once

#define APART __attribute__((noinline, used))

/* Executes exactly 2 * rounds + 1 instructions. */
#ifdef __cplusplus
extern "C"
#endif
    void
    burn(long rounds);
__asm__(".text; .globl burn; .type burn, @function; burn: .cfi_startproc;"
        "1: dec %rdi; jnz 1b; ret; .cfi_endproc; .size burn, . - burn");
