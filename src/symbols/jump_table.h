/* The tables through which compilers make a switch jump to its cases. Thread-safe. */
#pragma once

#include "symbols/instruction.h"

struct jump_table {
    uint64_t address;
    uint32_t count;
    uint32_t entry_size;
};

static inline bool is_computed_jump(const struct instruction *instruction)
{
    return instruction->flow == FLOW_JUMP && !instruction->target && !instruction->data;
}

/* For the computed jump `code[jump]`. Returns false unless its table and length are both plain. */
bool find_jump_table(const struct instruction *code, uint32_t jump, struct jump_table *table);

/* `entries` are all of the table's bytes. */
uint64_t jump_table_target(const struct jump_table *table, const uint8_t *entries, uint32_t index);
