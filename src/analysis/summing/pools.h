/* Gives each summed thread its pool, and adds up what the pools have. */
#pragma once

#include "profile/loading/summary_records.h"

/* Sums the processes of the files that are not kept, with those that were summed before.
 * The profile gains the pools, but its tables of costs stay as they are. */
struct sums sums_create(struct profile *profile, const bool *is_file_kept);
void sums_deinit(struct sums *sums);
