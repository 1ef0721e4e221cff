/* The blocks from malloc and its kin that are being followed, by address.
 * All but live_blocks_may_have needs the heap's lock. */
#pragma once

#include <stdbool.h>

#include "optional_hooks/memory/block.h"

enum {
    FILTER_SIZE = 1 << 20
};

/* How many blocks have each index. It lets most calls of free pass without the lock. */
extern uint8_t live_block_filter[FILTER_SIZE];

/* Neighbours share a cache line, and addresses a power of two apart do not share an index. */
static inline uint8_t *filter_entry(uintptr_t address)
{
    return &live_block_filter[((address >> 6) + (address >> 26) * 40503) % FILTER_SIZE];
}

static inline bool live_blocks_may_have(uintptr_t address)
{
    return __atomic_load_n(filter_entry(address), __ATOMIC_RELAXED) != 0;
}

/* In a forked child. */
void live_blocks_forget(void);

/* Does nothing when memory has run out. */
void live_blocks_add(struct block block);

/* The block that was there; its address is 0 if none was. */
struct block live_blocks_take(uintptr_t address);

/* Lets the block at `address` stand for `weight` blocks, if it is still the one of `holding`. */
void live_blocks_reweigh(uintptr_t address, uint32_t holding, uint32_t weight);

void live_blocks_check_touched(void);
