#pragma once

/* The builtin gives this instruction only when the whole build targets a processor that has it;
 * older 64-bit ones ignore it. */
static inline void prefetch_for_writing(const void *address)
{
    __asm__("prefetchw %0" : : "m"(*(const char *)address));
}
