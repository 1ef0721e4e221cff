/* Who owns each address of the program: a static variable, an allocating call, or a stack.
 * The newest claim holds, so freeing needs no watching. Any thread may claim or ask at any time. */
#pragma once

#include <stdint.h>

#include "exact/program/functions.h"
#include "recording/count_records.h"

/* Owners from FIRST_STATIC_OWNER on are pieces of modules; see static_data.h. */
enum {
    FIRST_STATIC_OWNER = OWNER_ALLOCATOR + 1,
    FIRST_HEAP_OWNER = 1 << 20, /* Plus the node of the allocating call's context. */
    OWNER_LIMIT = 1 << 24,
    SEVERAL_OWNERS = OWNER_LIMIT,
};

enum {
    GRAIN_SHIFT = 4, /* Allocators align to this. */
    SPAN_SHIFT = 12,
    ZONE_SHIFT = 26,
    ADDRESS_BITS = 47,
    GRAINS_PER_ZONE = 1 << (ZONE_SHIFT - GRAIN_SHIFT),
    SPANS_PER_ZONE = 1 << (ZONE_SHIFT - SPAN_SHIFT),
    ZONE_COUNT = 1 << (ADDRESS_BITS - ZONE_SHIFT),
};

/* Grains count only in a span that has SEVERAL_OWNERS, so those of large arrays take no memory. */
struct zone {
    uint32_t spans[SPANS_PER_ZONE];
    uint32_t grains[GRAINS_PER_ZONE];
};

/* Each is the only owner of its zone, or else the address of a struct zone. */
extern uintptr_t *zones;

void owners_init(void);

void claim_addresses(struct address_range range, uint32_t owner);

static inline uint32_t owner_of_address(uint64_t address)
{
    uintptr_t entry =
        __atomic_load_n(&zones[(address >> ZONE_SHIFT) % ZONE_COUNT], __ATOMIC_ACQUIRE);
    if (entry < OWNER_LIMIT)
        return (uint32_t)entry;
    const struct zone *zone = (const struct zone *)entry;
    uint32_t owner = zone->spans[(address >> SPAN_SHIFT) % SPANS_PER_ZONE];
    return owner != SEVERAL_OWNERS ? owner
                                   : zone->grains[(address >> GRAIN_SHIFT) % GRAINS_PER_ZONE];
}
