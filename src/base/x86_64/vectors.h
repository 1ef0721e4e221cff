/* Asks the processor itself, so it needs no library. */
#pragma once

#include <cpuid.h>

/* The widest vectors of floating-point numbers that the processor and the kernel both allow. */
static inline unsigned widest_vector_bits(void)
{
    enum {
        AVX_STATE = 0x06,
        AVX512_STATE = 0xe6,
    };
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        return 128;
    __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return (eax & AVX512_STATE) == AVX512_STATE ? 512 : (eax & AVX_STATE) == AVX_STATE ? 256 : 128;
}
