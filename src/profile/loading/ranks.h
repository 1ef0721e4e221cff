/* What became of a job's ranks. */
#pragma once

#include "profile/profile.h"

/* Whether the fields of a RECORD_IMAGE are those of mpirun or one of its daemons. They are recorded
 * when a script starts them, but are no part of the user's program. */
bool profile_skips_launcher(struct profile *profile, struct byte_reader fields);

/* Adds warnings that name the ranks that left no recording and those that died, among the processes
 * from `first_process` on: those of one launch, which had `world_size` ranks. */
void profile_check_ranks(struct profile *profile, uint32_t first_process, uint32_t world_size);
