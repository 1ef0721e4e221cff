/* The waiting in an analysis of MPI: by site and rank, in POP's factors, and by its cause. */
#pragma once

#include "analysis/parallel/mpi.h"
#include "analysis/waits/causes.h"
#include "support/json.h"

/* Steps of mpi_analyse. The first takes an index into the costs of load_mpi.h that is in view. */
void mpi_add_wait(struct mpi_analysis *analysis, struct mpi_site *site, uint32_t cost,
                  uint64_t time);
void mpi_finish_waits(struct mpi_analysis *analysis, const struct profile *profile,
                      const uint32_t *rank_indices);

/* Of the waiting in view, whichever rank caused it. For the caller to free; the largest first. */
struct wait_cause *mpi_find_causes(const struct mpi_analysis *analysis, const struct view *view,
                                   uint32_t *count);

/* Adds `wait`, `transfer` and `wait_error`. */
void mpi_add_wait_to_json(json_t *object, const struct mpi_wait *wait);
json_t *mpi_cause_json(const struct view *view, const struct wait_cause *cause);
