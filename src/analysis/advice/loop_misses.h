/* What the simulated first-level cache did in a loop. */
#pragma once

#include "analysis/advice/loop_rules.h"

struct loop_misses {
    uint64_t passes; /* 0 if the cache was not simulated. */
    uint64_t accesses;
    uint64_t misses;
};

/* Of the costliest copy. */
struct loop_misses count_misses(const struct loop_case *subject);
