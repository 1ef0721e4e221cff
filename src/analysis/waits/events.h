/* The kept operations of all ranks, with times in nanoseconds, and sorted so that partners meet. */
#pragma once

#include "profile/loading/load_waits.h"

struct event {
    const struct operation *operation;
    double entered, left;
    double tick;
    uint32_t thread;
    uint32_t host; /* Each run of a merged profile has hosts of its own. */
    uint16_t run;
    bool sends_at_once;       /* A message so short that it needs no further call at either end. */
    float kept_from, kept_to; /* As in kept_operation. */
};

struct events {
    struct event *all; /* Each process's are together, in order. */
    struct event **sorted;
    uint32_t count, host_count;
    struct thinning thinning;
};

/* Times are on each host's system clock, until clocks_align has moved them. */
struct events events_create(const struct profile *profile);
void events_deinit(struct events *events);

/* Again after the times have moved. */
void events_sort(struct events *events);

/* A stretch of `sorted`, in order of entry. */
struct event_range {
    struct event *const *first, *const *end;
};

/* The calls that start an operation, and those that only end it. */
struct side {
    struct event_range starts, ends;
};

/* All the events of one message or collective. */
struct meeting {
    struct event_range all;
    struct side receivers, others;
};

/* Goes through the meetings, from a zeroed one. */
bool next_meeting(const struct events *events, struct meeting *meeting);

static inline const struct side *partners_of(const struct meeting *meeting,
                                             const struct event *event)
{
    return event->operation->party == PARTY_SENDER ? &meeting->receivers : &meeting->others;
}

/* The root of a broadcast or scatter, or NULL. */
const struct event *meeting_root(const struct meeting *meeting);

static inline bool event_ends(const struct event *event)
{
    return event->operation->steps & OPERATION_ENDS;
}

/* When a stretch of the event's past began and ended. */
struct interval {
    double from, to;
};

static inline struct interval event_past(const struct event *event, int index)
{
    const struct past_stretch *stretch = &event->operation->past[index];
    double to = event->entered - stretch->back * event->tick;
    return (struct interval){to - stretch->length * event->tick, to};
}

static inline double overlap(struct interval one, struct interval other)
{
    return MAX(0, MIN(one.to, other.to) - MAX(one.from, other.from));
}
