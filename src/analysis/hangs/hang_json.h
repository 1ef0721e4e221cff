/* What `sonde mpi` and the page both say of a job's open calls; see docs/reference/mpi.md. */
#pragma once

#include "analysis/hangs/hang.h"
#include "support/json.h"

/* Sets "open_calls", "open_groups", "cycle" and "verdict". `hang` may be NULL. */
void hang_add_to_json(json_t *object, const struct hang *hang);

json_t *rank_group_json(const struct hang *hang, const struct rank_group *group);
