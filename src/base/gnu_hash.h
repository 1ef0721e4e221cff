/* The table by which the dynamic linker finds an object's symbols. */
#pragma once

#include <elf.h>
#include <stdint.h>

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_size, filter_shift;
    uint64_t filter[]; /* The buckets follow, and then a hash for each symbol from the first. */
};

static inline uint32_t gnu_hash_of(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash;
}

/* glibc adds the bias to a dynamic section's addresses, unless the section is read-only. */
static inline uintptr_t dynamic_address(const Elf64_Dyn *entry, uintptr_t bias)
{
    return entry->d_un.d_ptr < bias ? entry->d_un.d_ptr + bias : entry->d_un.d_ptr;
}
