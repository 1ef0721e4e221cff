/* A thread's data misses since its last collection, by counter and by the owner of the address.
 *
 * An instruction mostly misses in one variable for a long stretch. Its counter counts those misses
 * anyway, so only a change of owner needs work. A zeroed struct has none. */
#pragma once

#include "base/id_map.h"
#include "exact/simulation/owners.h"

struct thread;

struct stretch {
    uint64_t owner : 24; /* Plus one; 0 if the counter has none. */
    uint64_t start : 40; /* The low bits of the counter before it. */
};

struct owner_sum {
    uint32_t owner;
    uint32_t slot;
    uint64_t misses;
};

enum {
    ENDED_LIMIT = 64
};

struct owner_counts {
    struct stretch *stretches; /* By slot. */
    struct owner_sum *sums;    /* Of those that have ended, in the order of their first. */
    struct id_map ids;
    size_t capacity;
    /* Stretches wait here for their sums, so that the look-ups overlap. */
    struct owner_sum ended[ENDED_LIMIT];
    unsigned ended_count;
};

void owner_counts_tool_add(void);

void begin_stretch(struct thread *thread, uint32_t slot, uint32_t owner);

/* For a miss that the counter has just counted. */
static inline void count_for_owner(struct thread *thread, const struct owner_counts *counts,
                                   uint32_t owner, uint32_t slot)
{
    if (__builtin_expect(counts->stretches[slot].owner != owner + 1, false))
        begin_stretch(thread, slot, owner);
}
