/* Loads the timeline's records, thinning them so that thousands of ranks still fit in memory. */
#pragma once

#include "profile/loading/image.h"
#include "recording/timeline_records.h"

/* Times are nanoseconds from the start of the thread's process. */
struct stretch {
    uint64_t start, end;
    uint32_t thread;
    uint32_t node;   /* NO_ID if unknown. */
    uint32_t region; /* A location, or NO_ID. */
    uint16_t phase;
    uint8_t shift; /* Of the grid that it was recorded on. */
    uint8_t activity;
    bool is_blocked;
};

struct timeline_data {
    struct stretch *stretches; /* Each thread's are in order. */
    size_t count, capacity;
    unsigned least_shift; /* Of the grid that they were thinned to. */
};

extern const struct family_loader timeline_loader;

/* NULL if there is none. */
const struct timeline_data *profile_timeline(const struct profile *profile);
