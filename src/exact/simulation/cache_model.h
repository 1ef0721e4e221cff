/* Cachegrind's caches: set-associative, least recently used, write-allocate, on virtual addresses.
 * An access that spans two lines looks up both, and is at most one miss.
 *
 * Lines have time stamps in place of an order, so that a hit need only store one. */
#pragma once

#include <stdbool.h>

#include "recording/cache_geometry.h"

struct cache_shape {
    uint64_t line_size;
    uint32_t line_shift;
    uint32_t set_shift;
    uint32_t set_mask;
    uint32_t ways;
};

static inline struct cache_shape cache_shape_of(struct geometry geometry)
{
    uint64_t sets = geometry_sets(geometry);
    return (struct cache_shape){geometry.line_size, __builtin_ctzl(geometry.line_size),
                                __builtin_ctzl(sets), sets - 1, geometry.ways};
}

struct resident_line {
    uint64_t address; /* Of its first byte; 0 for none. */
    uint64_t stamp;   /* Above 0. A later use has a higher one. */
};

/* A first level lies set by set, and a zeroed one is empty. Returns the way that holds `line`, or
 * else the one that it must replace. x86_64/miss_code.c generates the same. */
static inline struct resident_line *first_level_way(struct resident_line *lines,
                                                    const struct cache_shape *shape, uint64_t line)
{
    struct resident_line *way = lines + (line >> shape->line_shift & shape->set_mask) * shape->ways;
    struct resident_line *oldest = way;
    for (const struct resident_line *end = way + shape->ways; way < end; way++) {
        if (way->address == line)
            return way;
        oldest = way->stamp < oldest->stamp ? way : oldest;
    }
    return oldest;
}

/* The last level lies way by way, and an address gives each line a home among its set's ways. A
 * line that is used goes home, so most hits need one look, and neighbours in the program are
 * neighbours here. Threads may share it: a race can lose or repeat a line, which only changes a
 * later verdict. Zeroed lines are empty. */
struct last_level {
    struct resident_line *lines;
    uint64_t home_mask; /* For an address. */
    struct cache_shape shape;
};

static inline uint64_t last_level_size(struct cache_shape shape)
{
    return (shape.set_mask + UINT64_C(1)) * shape.ways * sizeof(struct resident_line);
}

static inline struct last_level last_level_in(void *memory, struct cache_shape shape)
{
    const unsigned way_bits = 31 - __builtin_clz(shape.ways);
    return (struct last_level){memory, (shape.line_size << (shape.set_shift + way_bits)) - 1,
                               shape};
}

static inline struct resident_line *home_of(const struct last_level *cache, uint64_t address)
{
    return &cache->lines[(address & cache->home_mask) >> cache->shape.line_shift];
}

/* Swaps `line`, or else the oldest of its set, with what its home holds. */
static inline void last_level_bring_home(const struct last_level *cache, uint64_t line,
                                         struct resident_line *home)
{
    const struct cache_shape *shape = &cache->shape;
    struct resident_line *other = &cache->lines[line >> shape->line_shift & shape->set_mask];
    struct resident_line *chosen = other;
    uint64_t least = UINT64_MAX;
    for (uint32_t way = 0; way < shape->ways && least > 0; way++, other += shape->set_mask + 1) {
        const uint64_t rank = other->address == line ? 0 : other->stamp + 1;
        chosen = rank < least ? other : chosen;
        least = rank < least ? rank : least;
    }
    const struct resident_line brought = *chosen;
    *chosen = *home;
    *home = brought;
}

/* A home that was never used proves a miss. */
static inline bool last_level_line_misses(const struct last_level *cache, uint64_t line,
                                          uint64_t stamp, struct resident_line *replaced)
{
    struct resident_line *home = home_of(cache, line);
    if (__builtin_expect(home->address != line && home->stamp != 0, false))
        last_level_bring_home(cache, line, home);
    *replaced = *home;
    *home = (struct resident_line){line, stamp};
    return replaced->address != line;
}
