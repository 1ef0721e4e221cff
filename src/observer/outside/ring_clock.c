#include "observer/outside/ring_clock.h"

#include "recording/sample_period.h"

enum {
    /* A new period drops what has passed of the old, so it must not come too often. */
    FIRINGS_PER_PERIOD = 16
};

static uint64_t draw_below(uint64_t limit)
{
    return (uint64_t)(g_random_double() * (double)limit);
}

int ring_clock_start(struct ring_clock *clock, struct rings *rings, struct ring_request request,
                     bool leads)
{
    uint64_t weight = period_near(request.period, draw_below);
    /* A shorter lead would fill the ring before the reader can end it. */
    request.period = leads ? weight / 4 + draw_below(weight * 3 / 4) : weight;
    *clock = (struct ring_clock){.ring.owner = clock->ring.owner,
                                 .weight = weight,
                                 .period = request.period,
                                 .credit = weight - request.period};
    return ring_open(&clock->ring, rings, request);
}

/* Returns how many points they make. */
static uint64_t add_firings(struct ring_clock *clock, uint64_t firings)
{
    clock->firings += firings;
    clock->credit += firings * clock->period;
    uint64_t points = clock->credit / clock->weight;
    clock->credit %= clock->weight;
    return points;
}

void *ring_clock_take(struct ring_clock *clock, struct perf_record *record)
{
    void *bytes = ring_take(&clock->ring, record);
    if (!bytes)
        return NULL;
    clock->is_throttled |= record->type == PERF_RECORD_THROTTLE;
    if (record->type == PERF_RECORD_LOST)
        clock->lost_records += record->lost;
    if (record->type == PERF_RECORD_SAMPLE && add_firings(clock, 1) == 0)
        record->type = 0;
    return bytes;
}

bool ring_clock_has_led(const struct ring_clock *clock)
{
    return ring_is_open(&clock->ring) && clock->period != clock->weight && clock->firings > 0;
}

static void count_missing(struct ring_clock *clock, struct clock_reading *reading)
{
    uint64_t due = (clock->count - MIN(clock->count, clock->count_at_start)) / clock->period;
    uint64_t missing = due - MIN(due, clock->firings);
    bool is_unsure = clock->is_throttled || clock->ring.may_have_lost;
    uint64_t lost = is_unsure ? missing : MIN(missing, clock->lost_records);
    reading->lost_points = add_firings(clock, lost);
    reading->silent_points = add_firings(clock, missing - lost);
    clock->lost_records = 0;
    clock->is_throttled = false;
}

struct clock_reading ring_clock_read(struct ring_clock *clock, uint64_t mean)
{
    struct clock_reading reading = {.weight = clock->weight};
    if (!ring_is_open(&clock->ring))
        return reading;
    uint64_t count = ring_count(&clock->ring);
    reading.time = count - MIN(count, clock->count);
    clock->count += reading.time;
    /* Until the ring has told all, a missing sample may yet come or prove lost. */
    if (mean != 0 && (!ring_is_empty(&clock->ring) || clock->ring.may_have_lost))
        return reading;
    count_missing(clock, &reading);
    if (mean != 0 && (clock->firings >= FIRINGS_PER_PERIOD || ring_clock_has_led(clock))) {
        clock->period = clock->weight = period_near(mean, draw_below);
        ring_restart(&clock->ring, clock->period);
        clock->count_at_start = ring_count(&clock->ring);
        clock->firings = clock->credit = 0;
    }
    return reading;
}
