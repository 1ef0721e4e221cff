/* What became of a job's ranks. */
#pragma once

#include "profile/loading/load_mpi.h"

struct job_member {
    const struct process *process;
    const struct mpi_span *span; /* NULL unless it called MPI_Init. */
};

struct job {
    uint32_t number;
    uint32_t size; /* More than any member's rank. */
    struct job_member *members;
    uint32_t member_count;
};

/* Whether the fields of a RECORD_IMAGE are those of mpirun or one of its daemons. They are recorded
 * when a script starts them, but are no part of the user's program. */
bool profile_skips_launcher(struct profile *profile, struct byte_reader fields);

/* After a profile's processes: warns if a launcher ran, and yet there are no ranks. */
void profile_check_launcher(struct profile *profile, bool has_ranks);

/* Adds warnings that name the ranks that died and, if it `names_job`, those that left no recording.
 */
void profile_check_ranks(struct profile *profile, const struct job *job, bool names_job);

/* After the last profile, as each may hold only one host's ranks: warns of the other missing ranks.
 */
void profile_check_missing_ranks(struct profile *profile);
