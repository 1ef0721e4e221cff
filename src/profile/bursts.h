/* Misses that `record --cache-sample` has estimated from bursts. */
#pragma once

#include "profile/profile.h"
#include "recording/bursts.h"

bool profile_has_bursts(const struct profile *profile);

/* Whether the metric only serves the estimate of another, and so is not for showing. */
bool metric_is_auxiliary(const struct metric *metric);

/* The metric with that of `metric` and `ending` as its name, or NO_ID. */
uint32_t burst_companion(const struct profile *profile, uint32_t metric, const char *ending);

/* Bursts meet a function more or less often than they should by chance, and its exact count of
 * instructions says by how much. A correction holds that, for each pool of threads. */
struct burst_correction;

/* Call it after naming. It takes what it needs out of the costs. NULL without bursts. */
struct burst_correction *burst_correction_take(struct profile *profile);

/* Call it once the tree is built. It frees the correction, which may be NULL. */
void burst_correction_apply(struct burst_correction *correction, struct profile *profile);
