/* How much floating-point work an instruction does. Thread-safe. */
#pragma once

#include "symbols/instruction.h"

struct arithmetic {
    uint32_t operations;  /* One per lane, masked or not; two for a fused multiply-add. */
    uint32_t vector_bits; /* 0 for scalar arithmetic and for none. */
    bool writes_memory;
};

struct arithmetic instruction_arithmetic(const struct instruction *instruction);
