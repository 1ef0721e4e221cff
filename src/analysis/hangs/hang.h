/* What a job that hung or was killed was doing at its end: the MPI calls that were still open, the
 * ranks that were in the same place, and what held them up. Times are nanoseconds. */
#pragma once

#include "analysis/hangs/wait_graph.h"

/* Threads in the same state, call and calling context. */
struct rank_group {
    const struct standing *first;
    GArray *ranks, *awaited; /* Of uint32_t, rising. */
    uint64_t lasted;         /* The shortest. */
    bool has_one_tag;
    uint32_t tag; /* NO_ID for any. */
};

struct hang {
    const struct view *view; /* The whole one. */
    struct standings standings;
    uint32_t *standing_groups; /* NO_ID for one that is out of view. */
    struct rank_group *groups; /* By their lowest rank. */
    uint32_t group_count;
    GArray *cycle; /* As from find_deadlock, and of all ranks. */
    /* What it comes to, whatever is in view. */
    char *verdict;
    const struct standing *culprit; /* The first of the cycle, or one that holds others up. */
    uint64_t lasted;                /* The longest open call. */
};

/* NULL if no call in view was open. */
struct hang *hang_create(const struct view *view);
void hang_destroy(struct hang *hang);
DEFINE_CLEANUP(hang, hang_destroy)

/* The frame of the nearest own code, or else the standing's own; NO_ID if it has none. */
uint32_t standing_own_frame(const struct view *view, const struct standing *standing);

/* The call's name, or "computing", "asleep" or "ended". */
const char *standing_name(const struct standing *standing);
