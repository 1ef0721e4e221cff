#include "profile/tree/tree.h"

#include "profile/bursts.h"
#include "profile/tree/estimate.h"
#include "profile/tree/mpi_folding.h"
#include "profile/tree/spread.h"

/* By thread id; NULL if there is none. */
static bool *threads_without_contexts(const struct profile *profile)
{
    g_autofree bool *lacks = g_new0(bool, profile->thread_count + 1);
    for (size_t row = 0; row < profile->self_costs.count; row++)
        lacks[profile->self_costs.threads[row]] = true;
    for (size_t row = 0; row < profile->stack_costs.count; row++)
        lacks[profile->threads[profile->stack_costs.threads[row]].pool] = false;
    for (uint32_t thread = 0; thread < profile->thread_count; thread++) {
        if (lacks[thread])
            return g_steal_pointer(&lacks);
    }
    return NULL;
}

static void build_from_counts(struct profile *profile, struct tree_savings savings)
{
    struct burst_correction *correction = burst_correction_take(profile);
    g_autofree bool *lacks = threads_without_contexts(profile);
    /* Only a Callgrind file that names callers can settle its contexts by edges alone. */
    bool may_be_settled = profile->self_costs.values[SPARE_COLUMN] != NULL;
    profile->is_tree_estimated |= lacks && !may_be_settled;
    if ((savings.skips_tree && !correction) ||
        (profile->is_tree_estimated && savings.skips_estimate && !profile->has_pools)) {
        costs_deinit(&profile->stack_costs);
    } else {
        if (lacks)
            profile->is_tree_estimated |= !estimate_contexts(profile, lacks);
        spread_contexts(profile, savings);
    }
    profile_drop_contexts(profile);
    burst_correction_apply(correction, profile);
}

void profile_build_tree(struct profile *profile, struct tree_savings savings)
{
    if (!profile_is_sampled(profile))
        build_from_counts(profile, savings);
    fold_mpi_calls(profile, savings.keeps_internals);
}
