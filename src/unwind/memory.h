/* The target's memory as one walk sees it. The target is asked for whole blocks, which are kept
 * until the next walk, because a read may cost a system call. Those of a module's unwind tables
 * never change, so they are kept for later walks too. */
#pragma once

#include "unwind/unwind.h"

enum {
    MEMORY_BLOCK_SIZE = 1024,
    MEMORY_BLOCK_COUNT = 8,
    TABLE_BLOCK_BITS = 6
};

struct target_memory {
    const struct unwind_target *target;
    unsigned loads;       /* of blocks, in this walk */
    bool has_passed_copy; /* a word was wanted from above the copy of the stack */
    uintptr_t block_address[MEMORY_BLOCK_COUNT];
    uint8_t block[MEMORY_BLOCK_COUNT][MEMORY_BLOCK_SIZE];
    struct table_key {
        uintptr_t address;
        uint32_t module;
    } table_key[1 << TABLE_BLOCK_BITS];
    uint8_t table_block[1 << TABLE_BLOCK_BITS][MEMORY_BLOCK_SIZE];
};

static inline void target_memory_open(struct target_memory *memory,
                                      const struct unwind_target *target)
{
    memory->target = target;
    memory->loads = 0;
    memory->has_passed_copy = false;
}

/* Returns how many of the bytes could be read. */
size_t target_read_some(struct target_memory *memory, uintptr_t address, void *bytes, size_t size);

/* Likewise, for the unwind tables of the module with this id. */
size_t target_read_table(struct target_memory *memory, uint32_t module, uintptr_t address,
                         void *bytes, size_t size);

/* Looks in the copy of the stack first. */
bool target_read_stack(struct target_memory *memory, uintptr_t address, void *bytes, size_t size);

static inline bool target_read(struct target_memory *memory, uintptr_t address, void *bytes,
                               size_t size)
{
    return target_read_some(memory, address, bytes, size) == size;
}

static inline bool is_direct(const struct unwind_target *target, uintptr_t address, size_t size)
{
    return address >= target->direct_start && address < target->direct_end &&
           target->direct_end - address >= size;
}

/* Reads from the stack. */
static inline bool target_read_word(struct target_memory *memory, uintptr_t address,
                                    uintptr_t *word)
{
    const struct unwind_target *target = memory->target;
    if (target->copy || !is_direct(target, address, sizeof *word))
        return target_read_stack(memory, address, word, sizeof *word);
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}
