#include "base/id_map.h"

#include "base/pages.h"

enum {
    FIRST_CAPACITY = 256
};

/* The id is stored plus one, so that fresh pages are empty slots. */
struct __attribute__((packed, aligned(4))) id_map_slot {
    uint64_t key;
    uint32_t successor;
};

__attribute__((weak)) void *id_map_allocate(size_t size)
{
    return pages_allocate_present(size);
}

__attribute__((weak)) void id_map_release(void *memory, size_t size)
{
    pages_free(memory, size);
}

static uint32_t first_index(const struct id_map *map, uint64_t key)
{
    return (uint32_t)(((key ^ key >> 29) * 0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

void id_map_prefetch(const struct id_map *map, uint64_t key)
{
    if (map->count > 0)
        __builtin_prefetch(&map->slots[first_index(map, key)]);
}

static struct id_map_slot *slot_for(const struct id_map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t index = first_index(map, key);
    while (map->slots[index].successor && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static uint32_t room_in(uint32_t capacity)
{
    return capacity / 3 * 2;
}

bool id_map_reserve(struct id_map *map, uint32_t count)
{
    if (count <= room_in(map->capacity))
        return true;
    struct id_map larger = {.capacity = FIRST_CAPACITY, .count = map->count};
    while (room_in(larger.capacity) < count && larger.capacity <= UINT32_MAX / 2)
        larger.capacity *= 2;
    larger.slots = id_map_allocate(larger.capacity * sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (uint32_t index = 0; index < map->capacity; index++) {
        if (map->slots[index].successor)
            *slot_for(&larger, map->slots[index].key) = map->slots[index];
    }
    id_map_deinit(map);
    *map = larger;
    return true;
}

uint32_t id_map_find(const struct id_map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->successor - 1 : NO_ID;
}

uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t fresh_id)
{
    if (map->count >= room_in(map->capacity) && !id_map_reserve(map, map->count + 1))
        return id_map_find(map, key);
    struct id_map_slot *slot = slot_for(map, key);
    if (!slot->successor) {
        *slot = (struct id_map_slot){key, fresh_id + 1};
        map->count++;
    }
    return slot->successor - 1;
}

void id_map_deinit(struct id_map *map)
{
    id_map_release(map->slots, map->capacity * sizeof *map->slots);
    *map = (struct id_map){0};
}
