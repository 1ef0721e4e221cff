/* The records of a summary's file, as docs/internals/format/summary.md has them. */
#pragma once

#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_openmp.h"
#include "profile/loading/load_waits.h"
#include "recording/writer.h"

enum {
    RECORD_SUMS = RECORD_FAMILY_MERGED + 2,
    RECORD_SPREADS,
};

/* All that the summed ranks and the pools have, in the profile's ids. Sites are indices into these
 * tables, and `waits` has its clocks by process. */
struct sums {
    struct costs *costs;
    struct mpi_data *mpi; /* These three are NULL if there is none. */
    struct wait_data *waits;
    struct openmp_data *openmp;
    struct weight_squares *squares;
    uint32_t square_count;
};

/* Also writes the profile's summed processes and pools, and its notes. */
void put_sums(struct record_buffer *out, struct profile *profile, struct sums sums);
void put_spreads(struct record_buffer *out, struct profile *profile);

/* Adds either record to the profile. */
void load_summary_record(struct profile *profile, unsigned type, struct byte_reader *fields);
