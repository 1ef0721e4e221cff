/* What a roofline needs beyond Cachegrind's model: a middle level, and the lines that flow back.
 *
 * A line that turns dirty in a lower level will leave it once, so its write-back is counted then.
 * That charges the code that wrote it, and not whatever pushes it out much later. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "exact/program/functions.h"
#include "exact/runtime/thread.h"
#include "recording/cache_geometry.h"

enum traffic_event {
    MIDDLE_MISS,
    FIRST_WRITE_BACK,
    MIDDLE_WRITE_BACK,
    LAST_WRITE_BACK,
    TRAFFIC_EVENTS,
};

/* By traffic_event. */
extern unsigned traffic_events[TRAFFIC_EVENTS];

/* A `middle` of size 0 is for a machine with two levels. */
void traffic_init(struct geometry middle);

/* These return the set of traffic_event that it causes. */
unsigned traffic_of_miss(struct thread *thread, struct address_range bytes, bool misses_last);
unsigned traffic_of_write_back(struct thread *thread, uint64_t address);

/* For the accesses whose first-level misses go to `slot`: one more than the slot of each event's
 * counter, or 0. */
uint32_t *traffic_slots(uint32_t slot);
