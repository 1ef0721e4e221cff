/* The timeline of one image as it is recorded: what each thread did when, thinned to a fixed size.
 * A zeroed struct is empty. Safe at signal time, in one thread at a time. */
#pragma once

#include "recording/timeline_records.h"
#include "recording/writer.h"

enum {
    STRETCHES_PER_THREAD = 2048,
    STRETCH_CAPACITY = 16 * STRETCHES_PER_THREAD,
};

/* Times count from the image's start. */
struct recorded_stretch {
    uint64_t start, end;
    uint32_t thread, stack, region;
    uint16_t phase;
    uint8_t activity;
    bool is_blocked;
};

struct stretches {
    uint32_t count, written;
    uint8_t coarsenings;
    struct recorded_stretch items[STRETCH_CAPACITY];
};

/* Whether a stretch of that time would be kept. */
bool stretches_want(const struct stretches *stretches, uint64_t start, uint64_t end);

/* `threads` is the most that were alive at one time. */
void stretches_add(struct stretches *stretches, struct recorded_stretch stretch, uint32_t threads);

/* Adds a record of those that are new, or of all. */
void stretches_put(struct stretches *stretches, bool all, struct record_buffer *out);

void stretches_clear(struct stretches *stretches);
