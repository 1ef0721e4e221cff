/* The tables of `sonde mpi`. Each fills an empty table. */
#pragma once

#include "analysis/parallel/mpi.h"
#include "cli/output/cost_cells.h"

/* One cell each; unknown in a counted profile. */
void add_mpi_time(struct table *table, const struct mpi_analysis *analysis, uint64_t time);
void add_mpi_bytes(struct table *table, const struct mpi_analysis *analysis, uint64_t bytes);

/* One row per call site, as many as the output's `top`. Text has its callers below it. */
void fill_site_table(struct table *table, const struct view *view,
                     const struct mpi_analysis *analysis);

/* One row per rank, in order. Of more than `limit`, the busiest and the idlest. */
void fill_rank_table(struct table *table, const struct view *view,
                     const struct mpi_analysis *analysis, uint64_t limit);

/* One row per sender and receiver, in order. Of more than `limit`, those with the most bytes. */
void fill_link_table(struct table *table, const struct mpi_analysis *analysis, uint64_t limit);

enum {
    MATRIX_RANK_LIMIT = 8
};

/* The same bytes as a grid, for people. `world_size` is at most MATRIX_RANK_LIMIT. */
void fill_matrix_table(struct table *table, const struct mpi_analysis *analysis,
                       uint32_t world_size);
