/* The shapes of cache that the engine can simulate. The command line checks them too. */
#pragma once

#include <stdint.h>

enum cache_level {
    CACHE_I1,
    CACHE_D1,
    CACHE_LL,
    CACHE_LEVELS,
};

static inline const char *cache_level_name(enum cache_level level)
{
    return level == CACHE_I1 ? "I1" : level == CACHE_D1 ? "D1" : "LL";
}

/* Begins the note that ends with the options --I1, --D1 and --LL of a run. */
#define SIMULATED_CACHES_NOTE "Simulated caches"

enum {
    SHORTEST_LINE = 16,
    LONGEST_LINE = 4096,
    FIRST_LEVEL_LINE_LIMIT = 1 << 14,
    LAST_LEVEL_LINE_LIMIT = 1 << 27,
};

/* The line's size and the number of sets are powers of two. */
struct geometry {
    uint64_t size;
    uint64_t ways;
    uint64_t line_size;
};

static inline uint64_t geometry_sets(struct geometry geometry)
{
    return geometry.size / geometry.line_size / geometry.ways;
}
