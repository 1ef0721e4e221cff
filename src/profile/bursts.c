#include "profile/bursts.h"

#include <math.h>

#include "support/array.h"

/* As many instructions as some bursts have. A function with few keeps its plain estimate. */
static const double settling_instructions = 500e3;

struct presence {
    uint64_t within, between;
};

struct burst_correction {
    struct id_map ids; /* By pool and real function. */
    struct presence *presences;
    uint32_t count;
};

bool profile_has_bursts(const struct profile *profile)
{
    return profile_find_metric(profile, METRIC_WITHIN_BURSTS) != NO_ID;
}

bool metric_is_auxiliary(const struct metric *metric)
{
    return g_str_has_suffix(metric->name, VARIANCE_ENDING) ||
           g_str_has_suffix(metric->name, DOUBT_ENDING) ||
           g_str_equal(metric->name, METRIC_WITHIN_BURSTS) ||
           g_str_equal(metric->name, METRIC_BETWEEN_BURSTS);
}

uint32_t burst_companion(const struct profile *profile, uint32_t metric, const char *ending)
{
    g_autofree char *name = g_strconcat(profile->metrics[metric].name, ending, NULL);
    return profile_find_metric(profile, name);
}

static uint64_t key_of(const struct profile *profile, uint32_t thread, uint32_t location)
{
    return id_pair(profile->threads[thread].pool, profile_real_function(profile, location));
}

struct burst_correction *burst_correction_take(struct profile *profile)
{
    uint32_t within = profile_find_metric(profile, METRIC_WITHIN_BURSTS);
    uint32_t between = profile_find_metric(profile, METRIC_BETWEEN_BURSTS);
    if (within == NO_ID || between == NO_ID)
        return NULL;
    struct burst_correction *correction = g_new0(struct burst_correction, 1);
    struct costs *costs = &profile->self_costs;
    for (size_t row = 0; row < costs->count; row++) {
        struct presence own = {costs_value(costs, row, within), costs_value(costs, row, between)};
        if (own.within + own.between == 0)
            continue;
        costs_add(costs, row, within, -own.within);
        costs_add(costs, row, between, -own.between);
        uint32_t id =
            id_map_intern(&correction->ids, key_of(profile, costs->threads[row], costs->items[row]),
                          correction->count);
        if (id == correction->count)
            array_append(correction->presences, correction->count, (struct presence){0});
        correction->presences[id].within += own.within;
        correction->presences[id].between += own.between;
    }
    return correction;
}

static double factor_of(const struct burst_correction *correction, uint64_t key)
{
    uint32_t id = id_map_find(&correction->ids, key);
    if (id == NO_ID)
        return 1;
    const struct presence *presence = &correction->presences[id];
    double expected = (double)(presence->within + presence->between) *
                      (WARMING_PARTS + MEASURING_PARTS) / (MEASURING_PARTS * BURST_WEIGHT);
    return (expected + settling_instructions) / ((double)presence->within + settling_instructions);
}

/* `powers` says by metric how it goes with the factor. */
static void correct(const struct burst_correction *correction, const struct profile *profile,
                    struct costs *costs, const uint8_t *powers)
{
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t item = costs->items[row];
        uint32_t location = costs == &profile->self_costs ? item : profile->nodes[item].location;
        double factor = 0;
        for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
            if (powers[metric] == 0 || costs_value(costs, row, metric) == 0)
                continue;
            factor =
                factor ?: factor_of(correction, key_of(profile, costs->threads[row], location));
            uint64_t *value = &costs->values[metric][row];
            *value = (uint64_t)round((double)*value * pow(factor, powers[metric]));
        }
    }
}

void burst_correction_apply(struct burst_correction *correction, struct profile *profile)
{
    if (!correction)
        return;
    uint8_t powers[METRIC_LIMIT] = {0};
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        uint32_t variance = burst_companion(profile, metric, VARIANCE_ENDING);
        uint32_t doubt = burst_companion(profile, metric, DOUBT_ENDING);
        if (variance != NO_ID && doubt != NO_ID) {
            powers[metric] = powers[doubt] = 1;
            powers[variance] = 2;
        }
    }
    correct(correction, profile, &profile->self_costs, powers);
    correct(correction, profile, &profile->stack_costs, powers);
    id_map_deinit(&correction->ids);
    g_free(correction->presences);
    g_free(correction);
}
