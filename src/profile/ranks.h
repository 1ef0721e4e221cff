/* What became of a job's ranks. */
#pragma once

#include "profile/profile.h"

/* Adds warnings that name the ranks that left no recording and those that died, among the processes
 * from `first_process` on: those of one launch, which had `world_size` ranks. */
void profile_check_ranks(struct profile *profile, uint32_t first_process, uint32_t world_size);
