/* Summarises a profile's files in batches, and joins the results in a tree.
 *
 * The batches and the tree follow from the input alone, so the result is the same byte for byte,
 * however many tasks share the work. Each holds one batch at a time, and a few results a level. */
#pragma once

#include "launch/job_link.h"
#include "profile/loading/merge.h"

/* All tasks must call it. Task 0 writes the summary into the folder `output`. */
void write_job_summary(const struct merge *merge, struct job_link *link, const char *output,
                       GError **error);
