/* A recorded script may start several jobs, and a job may spawn others. Each counts its ranks from
 * 0, so only one job's processes keep their `rank`. The others still count towards all totals. */
#pragma once

#include "profile/profile.h"

enum {
    RANK_LIMIT = 1 << 24
};

/* For the processes of one profile, which start at `first_process`: chooses the job, sets
 * `world_size` to its size, and warns of each job's missing and dead ranks. */
void profile_separate_jobs(struct profile *profile, uint32_t first_process);
