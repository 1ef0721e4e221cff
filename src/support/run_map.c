#include "support/run_map.h"

#include "support/array.h"

/* Ids are stored plus one, so that zeros are empty. */
struct run {
    uint32_t successors[RUN_LENGTH];
};

uint32_t run_map_find(struct run_map *map, uint64_t key)
{
    if (map->last_key != key / RUN_LENGTH + 1) {
        uint32_t run = id_map_find(&map->run_ids, key / RUN_LENGTH);
        if (run == NO_ID)
            return NO_ID;
        map->last_run = run;
        map->last_key = key / RUN_LENGTH + 1;
    }
    return map->runs[map->last_run].successors[key % RUN_LENGTH] - 1;
}

uint32_t run_map_intern(struct run_map *map, uint64_t key, uint32_t fresh_id)
{
    if (map->last_key != key / RUN_LENGTH + 1) {
        map->last_run = id_map_intern(&map->run_ids, key / RUN_LENGTH, map->run_count);
        map->last_key = key / RUN_LENGTH + 1;
        if (map->last_run == map->run_count)
            array_append(map->runs, map->run_count, (struct run){0});
    }
    uint32_t *successor = &map->runs[map->last_run].successors[key % RUN_LENGTH];
    if (*successor == 0)
        *successor = fresh_id + 1;
    return *successor - 1;
}

void run_map_deinit(struct run_map *map)
{
    id_map_deinit(&map->run_ids);
    g_free(map->runs);
    *map = (struct run_map){0};
}
