#include "profile/busiest.h"

uint64_t *work_by_process(const struct profile *profile)
{
    const struct costs *costs =
        profile_is_sampled(profile) ? &profile->stack_costs : &profile->self_costs;
    uint64_t *amounts = g_new0(uint64_t, profile->process_count + 1);
    for (size_t row = 0; row < costs->count; row++)
        amounts[profile->threads[costs->threads[row]].process] += costs_value(costs, row, 0);
    return amounts;
}

const char *main_executable(const struct profile *profile)
{
    if (profile->process_count < 2)
        return profile->process_count ? profile->processes->executable : NULL;
    g_autofree uint64_t *amounts = work_by_process(profile);
    uint32_t busiest = 0;
    for (uint32_t id = 0; id < profile->process_count; id++)
        busiest = amounts[id] >= amounts[busiest] ? id : busiest;
    return profile->processes[busiest].executable;
}
