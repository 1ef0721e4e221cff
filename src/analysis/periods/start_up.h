/* How much of a sampled run went by before its main work began. */
#pragma once

#include "profile/profile.h"

struct start_up {
    uint64_t elapsed; /* 0 if none was found. */
    double share;
    uint64_t end;         /* From the run's start. */
    uint32_t phase_count; /* How many of the first phases it is; 0 if the run did not mark it. */
    uint32_t location;    /* If not: the line of own code that took the most of it, or NO_ID. */
};

/* By the run's phases, if they tell. The profile must have no cut. */
struct start_up find_start_up(const struct profile *profile);
/* By the timeline alone: the code before the main work that never runs again. */
struct start_up find_unmarked_start_up(const struct profile *profile);

struct phase_time {
    const char *name;
    uint64_t elapsed; /* In the process that spent the longest in it. */
};

/* Of struct phase_time, in the order in which they began. */
GArray *list_phases(const struct profile *profile);
