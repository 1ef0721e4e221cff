/* What `sonde mpi` and the page both say of a whole job, and of a call site. */
#pragma once

#include "analysis/parallel/mpi.h"
#include "support/json.h"

/* Adds the keys that docs/reference/mpi.md lists to `object`. */
void mpi_add_to_json(json_t *object, const struct mpi_analysis *analysis);

json_t *mpi_site_json(const struct view *view, const struct mpi_analysis *analysis,
                      const struct mpi_site *site);
