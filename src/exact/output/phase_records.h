/* What the process's file says about phases. The world's lock guards it. */
#pragma once

#include "base/id_map.h"
#include "exact/runtime/thread.h"
#include "recording/phase_names.h"

extern struct phase_names phase_names;
extern uint32_t present_phase; /* Of all that the threads have counted since they were collected. */

/* How records of counts and costs name a thread. */
static inline uint64_t thread_in_phase(const struct thread *thread)
{
    return id_pair(present_phase, thread->number);
}

/* What has not been written yet. A zeroed struct is an image's start. */
struct phase_times {
    uint64_t timed; /* Up to this uptime. */
    struct {
        uint64_t elapsed, entries;
    } phases[PHASE_LIMIT];
};

/* Gives the present phase the time up to `uptime`. */
void phase_times_advance(struct phase_times *times, uint64_t uptime);

/* Writes nothing for a run without phases. */
void phase_times_put(struct phase_times *times, uint64_t uptime, struct record_buffer *buffer);
