/* Like id_map, for keys that come in runs of neighbours, such as addresses and serial numbers.
 * Neighbours share one hashed entry and a few cache lines. A zeroed struct is an empty map. */
#pragma once

#include "base/id_map.h"

enum {
    RUN_LENGTH = 16
};

struct run_map {
    struct id_map run_ids; /* By key over RUN_LENGTH. */
    struct run *runs;
    uint32_t run_count;
    uint32_t last_run; /* The one that was used last, which spares most look-ups. */
    uint64_t last_key; /* Its key in `run_ids`, plus one. */
};

/* Returns NO_ID for an unknown key. */
uint32_t run_map_find(struct run_map *map, uint64_t key);

/* Returns the key's id, after making it `fresh_id` if it had none. */
uint32_t run_map_intern(struct run_map *map, uint64_t key, uint32_t fresh_id);

void run_map_deinit(struct run_map *map);
