#pragma once

#include <stdint.h>

static inline uint64_t ticks_now(void)
{
    return __builtin_ia32_rdtsc();
}
