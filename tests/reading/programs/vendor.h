/* A library's header. The tests install it in several places. */
#pragma once

/* Two instructions a pass. */
#define SPIN(passes)                                                                               \
    __asm__ volatile("mov %0, %%rcx; 1: dec %%rcx; jnz 1b" : : "r"((long)(passes)) : "rcx", "cc")

static inline __attribute__((always_inline)) void vendor_inlined(long passes)
{
    SPIN(passes);
}

void vendor_work(long passes);
void vendor_repeat(void (*callback)(long), long passes, int times);
