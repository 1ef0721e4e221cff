/* A size over time, in a fixed space: when the run outgrows the slots, each pair becomes one.
 * A zeroed struct is an empty curve. Safe at signal time. */
#pragma once

#include "base/bytes.h"
#include "recording/writer.h"

enum {
    CURVE_SLOTS = 64
};

/* Which of the sizes during a slot stands for it. */
enum curve_kind {
    CURVE_HIGHEST,
    CURVE_LATEST, /* Such curves add up. */
};

struct size_curve {
    uint32_t doublings;
    uint32_t count;
    uint64_t latest; /* It holds from the last slot on. */
    uint64_t sizes[CURVE_SLOTS];
};

/* In nanoseconds: about a millisecond at first. */
static inline uint64_t curve_slot_length(const struct size_curve *curve)
{
    return UINT64_C(1) << (20 + curve->doublings);
}

static inline uint64_t curve_size_at(const struct size_curve *curve, uint64_t time)
{
    uint64_t slot = time / curve_slot_length(curve);
    return slot < curve->count ? curve->sizes[slot] : curve->latest;
}

/* The size became `size` at `time`. */
void curve_set(struct size_curve *curve, enum curve_kind kind, uint64_t time, uint64_t size);

void record_put_curve(struct record_buffer *buffer, const struct size_curve *curve);
void curve_read(struct size_curve *curve, struct byte_reader *fields);
