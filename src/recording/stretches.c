#include "recording/stretches.h"

enum {
    FINEST_SHIFT = 18 /* A quarter of a millisecond. */
};

static unsigned shift_of(const struct stretches *stretches)
{
    return FINEST_SHIFT + stretches->coarsenings;
}

bool stretches_want(const struct stretches *stretches, uint64_t start, uint64_t end)
{
    return grid_holds_tick(start, end, shift_of(stretches));
}

static void coarsen(struct stretches *stretches)
{
    uint32_t kept = 0, written = 0;
    stretches->coarsenings++;
    for (uint32_t index = 0; index < stretches->count; index++) {
        const struct recorded_stretch *each = &stretches->items[index];
        if (!stretches_want(stretches, each->start, each->end))
            continue;
        stretches->items[kept++] = *each;
        written += index < stretches->written;
    }
    stretches->count = kept;
    stretches->written = written;
}

void stretches_add(struct stretches *stretches, struct recorded_stretch stretch, uint32_t threads)
{
    while ((stretches->count == STRETCH_CAPACITY ||
            stretches->count / STRETCHES_PER_THREAD >= threads) &&
           shift_of(stretches) < GRID_SHIFT_LIMIT)
        coarsen(stretches);
    if (stretches->count < STRETCH_CAPACITY &&
        stretches_want(stretches, stretch.start, stretch.end))
        stretches->items[stretches->count++] = stretch;
}

void stretches_put(struct stretches *stretches, bool all, struct record_buffer *out)
{
    uint32_t first = all ? 0 : stretches->written;
    stretches->written = stretches->count;
    if (first == stretches->count)
        return;
    unsigned shift = shift_of(stretches);
    uint64_t previous = 0;
    record_begin(out, RECORD_TIMELINE);
    record_put_number(out, shift);
    for (uint32_t index = first; index < stretches->count; index++) {
        const struct recorded_stretch *each = &stretches->items[index];
        uint64_t tick = grid_tick(each->start, shift);
        record_put_number(out, each->thread);
        record_put_signed(out, (int64_t)(tick - previous));
        record_put_number(out, grid_tick(each->end, shift) - tick);
        record_put_number(out, each->stack);
        record_put_number(out, each->region);
        record_put_number(out,
                          each->phase * STATES_PER_PHASE + each->activity * 2U + each->is_blocked);
        previous = tick;
    }
    record_end(out);
}

void stretches_clear(struct stretches *stretches)
{
    stretches->count = stretches->written = stretches->coarsenings = 0;
}
