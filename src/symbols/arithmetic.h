/* What an instruction does, above all how much floating-point work. Thread-safe. */
#pragma once

#include "symbols/instruction.h"

struct arithmetic {
    uint32_t operations;  /* One per lane, whatever the mask; two for a fused multiply-add. */
    uint32_t vector_bits; /* 0 for scalar arithmetic and for none. */
    uint32_t lane_bits;   /* Likewise. */
    bool writes_memory;
    bool bypasses_caches; /* A non-temporal store. */
    bool does_nothing;    /* Padding. */
};

struct arithmetic instruction_arithmetic(const struct instruction *instruction);
