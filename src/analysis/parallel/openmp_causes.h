/* Which own code kept the last thread from each region's barriers: what it ran for longer than the
 * team's mean. Samples tell the shares, and the timed waits the amounts. */
#pragma once

#include "analysis/parallel/openmp.h"
#include "support/json.h"

struct barrier_cause {
    const struct openmp_region *region;
    uint32_t location; /* NO_ID for waiting that no code explains. */
    uint32_t callee;   /* The function that it calls there, if the delay lies in that; or NO_ID. */
    bool is_asleep;
    double caused; /* Nanoseconds of the region's imbalance. */
    double error;
};

/* For the caller to free; the largest first. */
struct barrier_cause *find_barrier_causes(const struct openmp_analysis *analysis,
                                          const struct view *view, uint32_t *count);

json_t *barrier_cause_json(const struct profile *profile, const struct barrier_cause *cause);
