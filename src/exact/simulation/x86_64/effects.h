/* What an instruction does to memory and to the registers that addresses are made of. */
#pragma once

#include "exact/simulation/state.h"

/* A fixed address has neither base nor index, and may need all 64 bits of the displacement. */
struct memory_use {
    struct operand address;
    uint16_t size;
    uint8_t kind;
    bool is_aligned; /* Or else the instruction faults. */
};

enum {
    MEMORY_USE_LIMIT = 3
};

struct effects {
    struct memory_use uses[MEMORY_USE_LIMIT]; /* Reads come first. */
    uint8_t use_count;
    bool has_lanes;  /* A mask or a vector of indexes decides its accesses: see lanes.h. */
    bool is_retried; /* Valgrind runs it as a compare-and-swap loop, which it counts as a branch. */
    bool compares;   /* A string instruction that may end before its count. */
    uint8_t stepped; /* A register that it only moves by `step`, or NO_REGISTER. */
    uint16_t changed; /* One bit for each other register that it writes. */
    uint16_t used;
    int32_t step;
};

struct effects effects_of(const struct instruction *instruction);

struct operand address_of(const struct instruction *instruction,
                          const struct full_instruction *full, const ZydisDecodedOperand *operand);

static inline bool is_repeated(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_REPEATED ||
           instruction->kind == INSTRUCTION_REPEATED_IRREGULARLY;
}
