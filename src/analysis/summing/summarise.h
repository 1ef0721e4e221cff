/* The two steps from process files to a summary. Both give the contents of a summary's file, which
 * depend on nothing but their input. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct job_part {
    const char *folder; /* The profile that is being summarised. */
    double share;       /* Of its files. */
};

/* Of process files or packs. NULL on failure. */
GBytes *summarise_files(struct job_part part, const char *const *paths, uint32_t count,
                        GError **error);

/* Of the summaries of different processes. */
GBytes *join_summaries(struct job_part part, const GPtrArray *summaries, GError **error);

bool summary_has_ranks(GBytes *summary);
