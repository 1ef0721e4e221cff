#include "support/run_map.h"

#include "support/array.h"

enum {
    RUN_LENGTH = 32
};

/* Ids are stored plus one, so that fresh memory is empty. */
uint32_t run_map_find(const struct run_map *map, uint64_t key)
{
    uint32_t run = id_map_find(&map->run_ids, key / RUN_LENGTH);
    return run == NO_ID ? NO_ID : map->runs[run][key % RUN_LENGTH] - 1;
}

uint32_t run_map_intern(struct run_map *map, uint64_t key, uint32_t fresh_id)
{
    uint32_t run = id_map_intern(&map->run_ids, key / RUN_LENGTH, map->run_count);
    if (run == map->run_count) {
        array_append(map->runs, map->run_count,
                     arena_allocate(&map->storage, RUN_LENGTH * sizeof **map->runs));
    }
    if (run == NO_ID || !map->runs[run])
        g_error("out of memory for a map of %u runs", map->run_count);
    uint32_t *successor = &map->runs[run][key % RUN_LENGTH];
    if (*successor == 0)
        *successor = fresh_id + 1;
    return *successor - 1;
}

void run_map_deinit(struct run_map *map)
{
    id_map_deinit(&map->run_ids);
    g_free(map->runs);
    arena_deinit(&map->storage);
    *map = (struct run_map){0};
}
