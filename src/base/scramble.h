/* A one-to-one map of 64 bits under which near values look unrelated: the last step of SplitMix64.
 */
#pragma once

#include <stdint.h>

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
