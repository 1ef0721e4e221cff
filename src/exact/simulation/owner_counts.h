/* A thread's data misses since its last collection, by counter and by the owner of the address.
 * A zeroed struct has none. */
#pragma once

#include "base/id_map.h"
#include "exact/simulation/owners.h"

struct owner_count {
    uint64_t key; /* The owner, and one more than the counter's slot; 0 for a free entry. */
    uint64_t misses;
};

struct owner_counts {
    struct owner_count *entries;
    uint32_t mask; /* One less than their number. */
    uint32_t used;
};

void owner_counts_tool_add(void);

struct owner_count *owner_count_find(struct owner_counts *counts, uint64_t key);

static inline uint32_t owner_count_hash(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static inline void count_for_owner(struct owner_counts *counts, uint32_t owner, uint32_t slot)
{
    uint64_t key = id_pair(owner, slot + 1);
    struct owner_count *entry = &counts->entries[owner_count_hash(key) & counts->mask];
    if (entry->key != key)
        entry = owner_count_find(counts, key);
    entry->misses++;
}
