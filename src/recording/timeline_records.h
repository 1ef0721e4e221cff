/* The records of the timeline. docs/internals/format/timeline.md is the specification.
 *
 * A grid has a tick at every multiple of 2^shift nanoseconds. A stretch of time is kept while it
 * holds a tick, so raising the shift thins a timeline without favouring any state. */
#pragma once

#include "recording/records.h"

enum timeline_record {
    RECORD_TIMELINE = RECORD_FAMILY_TIMELINE,
};

enum {
    STATES_PER_PHASE = 64,
    GRID_SHIFT_LIMIT = 56
};

/* The number of the first tick at or after `time`. */
static inline uint64_t grid_tick(uint64_t time, unsigned shift)
{
    return (time + (UINT64_C(1) << shift) - 1) >> shift;
}

static inline int grid_holds_tick(uint64_t start, uint64_t end, unsigned shift)
{
    return grid_tick(start, shift) < grid_tick(end, shift);
}
