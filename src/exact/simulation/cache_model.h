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

/* Of the ways of a set, which lie `stride` lines apart: the one that holds `line`, or else the one
 * that it must replace. */
static inline struct resident_line *way_for(uint64_t line, struct resident_line *way, uint32_t ways,
                                            uint64_t stride)
{
    struct resident_line *oldest = way;
    uint64_t least = UINT64_MAX;
#pragma GCC unroll 4
    for (; ways > 0; ways--, way += stride) {
        if (way->address == line)
            return way;
        const uint64_t stamp = way->stamp;
        oldest = stamp < least ? way : oldest;
        least = stamp < least ? stamp : least;
    }
    return oldest;
}

static inline uint64_t set_of(const struct cache_shape *shape, uint64_t address)
{
    return address >> shape->line_shift & shape->set_mask;
}

/* A first level lies set by set, and a zeroed one is empty. x86_64/miss_code.c generates the same.
 */
static inline struct resident_line *first_level_set(struct resident_line *lines,
                                                    const struct cache_shape *shape, uint64_t line)
{
    return lines + set_of(shape, line) * shape->ways;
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

enum {
    /* A page and a line. Else a set's ways would compete in the processor's own caches and TLB. */
    LINES_BETWEEN_WAYS = (4096 + 64) / sizeof(struct resident_line)
};

static inline uint64_t way_stride(const struct cache_shape *shape)
{
    return shape->set_mask + UINT64_C(1) + LINES_BETWEEN_WAYS;
}

static inline uint64_t last_level_size(struct cache_shape shape)
{
    return way_stride(&shape) * shape.ways * sizeof(struct resident_line);
}

static inline struct last_level last_level_in(void *memory, struct cache_shape shape)
{
    const unsigned way_bits = 31 - __builtin_clz(shape.ways);
    return (struct last_level){memory, (shape.line_size << (shape.set_shift + way_bits)) - 1,
                               shape};
}

static inline struct resident_line *home_of(const struct last_level *cache, uint64_t address)
{
    const uint64_t number = (address & cache->home_mask) >> cache->shape.line_shift;
    return &cache->lines[number + (number >> cache->shape.set_shift) * LINES_BETWEEN_WAYS];
}

/* GCC drops the calls of a function that only prefetches, unless it has inlined them first. */
__attribute__((always_inline)) static inline void
last_level_prefetch_set(const struct last_level *cache, uint64_t address)
{
    const struct cache_shape *shape = &cache->shape;
    const struct resident_line *way = &cache->lines[set_of(shape, address)];
#pragma GCC unroll 4
    for (uint32_t left = shape->ways; left > 0; left--, way += way_stride(shape))
        __builtin_prefetch(way);
}

/* Swaps `line`, or else the oldest of its set, with what its home holds. */
static inline void last_level_bring_home(const struct last_level *cache, uint64_t line,
                                         struct resident_line *home)
{
    const struct cache_shape *shape = &cache->shape;
    struct resident_line *chosen =
        way_for(line, cache->lines + set_of(shape, line), shape->ways, way_stride(shape));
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
