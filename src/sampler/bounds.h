/* The lesser and the greater of two times or counts. */
#pragma once

#include <stdint.h>

static inline uint64_t least(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t most(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}
