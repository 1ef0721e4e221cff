/* The parts of the program's memory that may be executed. The kernel is the authority: this is a
 * cache of /proc/self/maps, from which a region is dropped as soon as any part of it changes.
 * All of it needs the translator lock. */
#pragma once

#include "exact/program/modules.h"

struct region {
    struct address_range range;
    const struct module *module;
    bool is_volatile; /* Its code can change without a system call. */
    struct block *blocks;
};

/* NULL if `address` cannot be executed. Good until the next call here. */
struct region *region_at(uint64_t address);

/* Saves region_at the search, for a mapping that has just been made in a free range. */
void region_add(struct region region);

/* Drops one region that overlaps `range`. Returns false if there is none. */
bool region_take(struct address_range range, struct region *taken);

void regions_forget_blocks(void);
