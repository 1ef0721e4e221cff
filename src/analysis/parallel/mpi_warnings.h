/* How far the figures of an analysis of MPI can be trusted. */
#pragma once

#include "analysis/parallel/mpi.h"

/* Sentences on why the waits, or the lines at which calls are shown, may be wrong. */
GPtrArray *mpi_warnings(const struct mpi_analysis *analysis, const struct profile *profile);
