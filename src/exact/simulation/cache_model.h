/* Cachegrind's caches: set-associative, least recently used, write-allocate, on virtual addresses.
 * An access that spans two lines looks up both, and is at most one miss.
 *
 * A first-level cache keeps its lines in a large direct-mapped table, where translated code finds
 * one with one comparison, and their order as time stamps, so that a hit need only store one.
 * x86_64/miss_code.c generates the common case of its functions. */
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
    uint64_t stamp;
};

enum {
    /* The entries of `lines`: some that stay empty, the table, and a hiding place for each slot. */
    FIRST_ENTRY = 4,
    FIRST_HIDING_PLACE = FIRST_ENTRY + FIRST_LEVEL_LINE_LIMIT,
    ENTRY_COUNT = FIRST_HIDING_PLACE + FIRST_LEVEL_LINE_LIMIT,
    /* A place is an entry's index in words, by which instructions can scale. */
    WORDS_PER_ENTRY = sizeof(struct resident_line) / sizeof(uint64_t),
};

/* A zeroed one is empty. A line whose entry a newer one needs is hidden. Being older, it is evicted
 * first, so an empty entry proves a miss. */
struct first_level {
    struct resident_line lines[ENTRY_COUNT];
    uint32_t places[FIRST_LEVEL_LINE_LIMIT]; /* By slot: the set times the ways, plus the way. */
    bool is_dirty[ENTRY_COUNT * WORDS_PER_ENTRY]; /* By place, if writes are tracked. */
};

static inline uint32_t place_of(const struct cache_shape *shape, uint64_t address)
{
    return (FIRST_ENTRY + (address >> shape->line_shift & (FIRST_LEVEL_LINE_LIMIT - 1))) *
           WORDS_PER_ENTRY;
}

/* A line outside the table. */
struct loose_line {
    struct resident_line line;
    bool is_dirty;
};

static inline struct resident_line *line_at(struct first_level *cache, uint32_t place)
{
    return &cache->lines[place / WORDS_PER_ENTRY];
}

static inline struct loose_line take_line(struct first_level *cache, uint32_t slot)
{
    const uint32_t place = cache->places[slot];
    const struct loose_line taken = {*line_at(cache, place), cache->is_dirty[place]};
    line_at(cache, place)->address = 0;
    return taken;
}

static inline void put_line(struct first_level *cache, uint32_t slot, uint32_t place,
                            struct loose_line loose)
{
    cache->places[slot] = place;
    *line_at(cache, place) = loose.line;
    if (cache->is_dirty[place] != loose.is_dirty)
        cache->is_dirty[place] = loose.is_dirty;
}

/* Gives `line` its entry, which does not hold it now. Returns whether it had to be brought in, and
 * then sets `evicted`. */
static inline bool first_level_enter(struct first_level *cache, const struct cache_shape *shape,
                                     uint64_t line, struct loose_line *evicted)
{
    const uint32_t first = (line >> shape->line_shift & shape->set_mask) * shape->ways;
    const uint32_t place = place_of(shape, line);
    uint32_t chosen = first, holder = UINT32_MAX;
    uint64_t least = UINT64_MAX;
    for (uint32_t slot = first; slot < first + shape->ways; slot++) {
        const struct resident_line *other = line_at(cache, cache->places[slot]);
        const uint64_t rank = other->address == line ? 0 : other->stamp + 1;
        holder = cache->places[slot] == place ? slot : holder;
        chosen = rank < least ? slot : chosen;
        least = rank < least ? rank : least;
    }
    const bool is_miss = least > 0;
    const struct loose_line taken = take_line(cache, chosen);
    if (holder != UINT32_MAX && holder != chosen)
        put_line(cache, holder, (FIRST_HIDING_PLACE + holder) * WORDS_PER_ENTRY,
                 take_line(cache, holder));
    put_line(cache, chosen, place, is_miss ? (struct loose_line){.line.address = line} : taken);
    *evicted = taken;
    return is_miss;
}

/* Stamps must be above 0, and never fall. */
static inline bool first_level_line_misses(struct first_level *cache,
                                           const struct cache_shape *shape, uint64_t line,
                                           uint64_t stamp, struct loose_line *evicted)
{
    struct resident_line *entry = line_at(cache, place_of(shape, line));
    const bool is_miss = entry->address != line && first_level_enter(cache, shape, line, evicted);
    entry->stamp = stamp;
    return is_miss;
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

/* Stamps are as for the first level. A home that was never used proves a miss. */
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
