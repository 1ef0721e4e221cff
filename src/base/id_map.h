/* A hash map from a 64-bit key to a 32-bit id, for interning. Entries are never removed.
 * A zeroed struct is an empty map. Safe in a signal handler; not shared between threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_ID UINT32_MAX

struct id_map {
    struct id_map_slot *slots;
    uint32_t capacity;
    uint32_t count;
};

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Returns NO_ID for an unknown key. */
uint32_t id_map_find(const struct id_map *map, uint64_t key);

/* Returns the key's id, after making it `fresh_id` if it had none; NO_ID when memory runs out. */
uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t fresh_id);

/* Makes room for `count` keys in all, which spares growing step by step. False without memory. */
bool id_map_reserve(struct id_map *map, uint32_t count);

/* Starts fetching the memory that a look-up of `key` will need. */
void id_map_prefetch(const struct id_map *map, uint64_t key);

/* Leaves an empty map that can be used again. */
void id_map_deinit(struct id_map *map);

/* Where maps get their zeroed memory: straight from the kernel, unless the program defines these
 * itself, as the sonde program does in support/heap.c. */
void *id_map_allocate(size_t size);
void id_map_release(void *memory, size_t size);
