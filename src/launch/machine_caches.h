/* This machine's caches, as the kernel describes them. */
#pragma once

#include <stdbool.h>

#include "recording/cache_geometry.h"

struct machine_cache {
    struct geometry geometry; /* Zeroed if there is none. Its sets may be any number. */
    unsigned first_processor, processor_count; /* Of those that share it. */
};

struct machine_caches {
    struct machine_cache instructions, data;
    struct machine_cache middle; /* The second level, unless that is the last. */
    struct machine_cache last;
};

struct machine_caches caches_of_processor(unsigned processor);

/* How many ranks share each `cache` of this host, if they are spread evenly. 1 outside a job. */
unsigned ranks_sharing(const struct machine_cache *cache);
