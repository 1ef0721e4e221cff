/* The steps of mpi_analyse that gather call sites. Calls of one MPI function from one line are one
 * site, however often the compiler has copied them. */
#pragma once

#include "analysis/parallel/mpi.h"

/* Fills in the sites and `time`, and adds their calls and bytes to the ranks.
 * `rank_indices` gives each thread's place in analysis->ranks, or NO_ID to leave it out. */
void mpi_gather_sites(struct mpi_analysis *analysis, const struct view *view,
                      const uint32_t *rank_indices);

/* The next frame up in a site's context, or NO_ID. */
uint32_t mpi_context_caller(const struct view *view, uint32_t frame, bool only_own);

/* Knows a site again in another profile. `view` is a whole one. */
uint64_t mpi_site_digest(const struct mpi_analysis *analysis, const struct view *view,
                         const struct mpi_site *site);
