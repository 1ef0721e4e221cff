/* A live piece of memory that is followed until it is freed. */
#pragma once

#include <stdint.h>

enum {
    /* From here on every block is followed, and told into touched and untouched. */
    LARGE_BLOCK = 1 << 20
};

struct block {
    uintptr_t address;
    uint64_t size;
    uint64_t untouched; /* When last checked. */
    uint64_t birth;     /* The number of the peak that it was allocated after, from 1. */
    uint32_t holding;
    uint32_t weight; /* How many blocks it stands for. */
};
