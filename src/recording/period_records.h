/* Phases and slices of time. docs/internals/format/periods.md is the specification. */
#pragma once

#include "recording/writer.h"

#define FIRST_PHASE_NAME "start"
#define OTHER_PHASES_NAME "[other phases]"

enum period_record {
    RECORD_PHASE = RECORD_FAMILY_PERIODS,
    RECORD_PRESENT_PHASE = RECORD_FAMILY_PERIODS + 1,
    RECORD_ORIGIN = RECORD_FAMILY_PERIODS + 2,
    RECORD_PERIOD_TIMES = RECORD_FAMILY_PERIODS + 3,
};

enum {
    PHASE_LIMIT = 1024, /* In one image. The last stands for all further ones. */
    PHASE_NAME_LIMIT = 255,
    NO_SLICE = 0,
    SLICE_LIMIT = 512, /* In a run. */
};

/* A part of an image's run. */
struct period {
    uint32_t phase; /* 0 until the first phase begins. */
    uint64_t slice;
};

/* Slices cut the run's time on a grid of 2^shift / 1,024 seconds, so whole seconds are on it and
 * finer slices nest in coarser ones. A slice is known by twice its middle, in 1,024ths. */
#define TWO_FINEST_SLICES UINT64_C(1953125) /* In nanoseconds. */

static inline uint64_t slice_on_grid(uint64_t index, unsigned shift)
{
    return (2 * index + 1) << shift;
}

static inline unsigned slice_shift(uint64_t slice)
{
    return (unsigned)__builtin_ctzll(slice);
}

/* Times are nanoseconds from the run's start. */
static inline uint64_t grid_time(uint64_t index, unsigned shift)
{
    return ((index << shift) * TWO_FINEST_SLICES + 1) / 2;
}

static inline uint64_t grid_index(uint64_t time, unsigned shift)
{
    return 2 * time / TWO_FINEST_SLICES >> shift;
}

/* Of the finest grid for a run that has come so far. */
static inline unsigned least_shift_for(uint64_t time)
{
    unsigned shift = 0;
    while (grid_index(time, shift) >= SLICE_LIMIT)
        shift++;
    return shift;
}

static inline uint64_t slice_start(uint64_t slice)
{
    return grid_time(slice >> slice_shift(slice) >> 1, slice_shift(slice));
}

static inline uint64_t slice_end(uint64_t slice)
{
    return grid_time((slice >> slice_shift(slice) >> 1) + 1, slice_shift(slice));
}

static inline void record_put_period(struct record_buffer *out, struct period period)
{
    record_put_number(out, period.phase);
    record_put_number(out, period.slice);
}

static inline void record_phase(struct record_buffer *out, uint32_t phase, const char *name)
{
    record_begin(out, RECORD_PHASE);
    record_put_number(out, phase);
    record_put_text(out, name);
    record_end(out);
}

static inline void record_present_phase(struct record_buffer *out, uint32_t phase)
{
    record_begin(out, RECORD_PRESENT_PHASE);
    record_put_number(out, phase);
    record_end(out);
}
