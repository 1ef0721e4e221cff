/* What each thread was doing when, on one clock for all processes and hosts.
 *
 * It is a strobe picture: the state at each tick of a grid stands for the time up to the next. The
 * grid grows coarser with the run, so shares are right on average and short events may be missing.
 */
#pragma once

#include "profile/profile.h"
#include "recording/sample_records.h"

/* Times are nanoseconds from the timeline's start. */
struct timeline_slice {
    uint64_t start;
    uint64_t duration;
    uint32_t node;   /* Its stack, or NO_ID. While blocked it is mostly a marker alone. */
    uint32_t region; /* The function id of the OpenMP region's body, or NO_ID. */
    enum activity activity;
    bool is_blocked; /* Asleep in the kernel. With ACTIVITY_WORKING, for no reason that is known. */
};

struct timeline_track {
    uint32_t thread;
    uint32_t slice_count;
    struct timeline_slice *slices; /* In order, without overlap. There may be gaps. */
};

struct timeline {
    uint64_t start; /* Of the run or its earliest process, from the Unix epoch. */
    uint64_t duration;
    uint64_t resolution;           /* The step of the coarsest track. */
    struct timeline_track *tracks; /* By rank, process and thread. */
    uint32_t track_count;
};

/* Of a symbolized profile. `threads` selects by thread id, or is NULL for all. The grid is made
 * coarse enough for about `slice_limit` slices in all. NULL if those threads have no timeline. */
struct timeline *timeline_create(const struct profile *profile, const bool *threads,
                                 size_t slice_limit);
void timeline_destroy(struct timeline *timeline);
DEFINE_CLEANUP(timeline, timeline_destroy)

/* "working", "blocked", "OpenMP wait", "OpenMP idle", "OpenMP lock wait", "OpenMP runtime", "MPI"
 */
const char *timeline_state_name(const struct timeline_slice *slice);
