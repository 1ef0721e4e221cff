/* Like id_map, for keys that come in runs of neighbours, such as addresses and serial numbers.
 * Neighbours share one hashed entry and a few cache lines. A zeroed struct is an empty map. */
#pragma once

#include "base/arena.h"
#include "base/id_map.h"

struct run_map {
    struct id_map run_ids;
    uint32_t **runs;
    uint32_t run_count;
    struct arena storage;
};

/* Returns NO_ID for an unknown key. */
uint32_t run_map_find(const struct run_map *map, uint64_t key);

/* Returns the key's id, after making it `fresh_id` if it had none. */
uint32_t run_map_intern(struct run_map *map, uint64_t key, uint32_t fresh_id);

void run_map_deinit(struct run_map *map);
