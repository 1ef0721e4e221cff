#include "recording/size_curve.h"

enum {
    MOST_DOUBLINGS = 37 /* Beyond that, the end of the last slot would overflow. */
};

static uint64_t combine(enum curve_kind kind, uint64_t earlier, uint64_t later)
{
    return kind == CURVE_HIGHEST && earlier > later ? earlier : later;
}

static void halve(struct size_curve *curve, enum curve_kind kind)
{
    for (uint32_t slot = 0; slot < curve->count; slot += 2) {
        uint64_t later = slot + 1 < curve->count ? curve->sizes[slot + 1] : curve->latest;
        curve->sizes[slot / 2] = combine(kind, curve->sizes[slot], later);
    }
    curve->count = (curve->count + 1) / 2;
    curve->doublings++;
}

void curve_set(struct size_curve *curve, enum curve_kind kind, uint64_t time, uint64_t size)
{
    while (time / curve_slot_length(curve) >= CURVE_SLOTS)
        halve(curve, kind);
    while (curve->count <= time / curve_slot_length(curve))
        curve->sizes[curve->count++] = curve->latest;
    curve->sizes[curve->count - 1] = combine(kind, curve->sizes[curve->count - 1], size);
    curve->latest = size;
}

void record_put_curve(struct record_buffer *buffer, const struct size_curve *curve)
{
    uint32_t count = __atomic_load_n(&curve->count, __ATOMIC_RELAXED);
    record_put_number(buffer, curve->doublings);
    record_put_number(buffer, curve->latest);
    record_put_number(buffer, count);
    for (uint64_t slot = 0, before = 0; slot < count; slot++) {
        uint64_t size = __atomic_load_n(&curve->sizes[slot], __ATOMIC_RELAXED);
        record_put_signed(buffer, (int64_t)(size - before));
        before = size;
    }
}

void curve_read(struct size_curve *curve, struct byte_reader *fields)
{
    uint64_t doublings = bytes_number(fields);
    uint64_t latest = bytes_number(fields);
    uint64_t count = bytes_number(fields);
    if (doublings > MOST_DOUBLINGS || count > CURVE_SLOTS) {
        bytes_fail(fields);
        doublings = count = 0;
    }
    *curve = (struct size_curve){(uint32_t)doublings, (uint32_t)count, latest, {0}};
    for (uint64_t slot = 0, size = 0; slot < count; slot++)
        curve->sizes[slot] = size += (uint64_t)bytes_signed(fields);
}
