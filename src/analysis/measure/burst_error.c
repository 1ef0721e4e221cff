#include "analysis/measure/burst_error.h"

#include <math.h>

#include "profile/bursts.h"

static void add_term(struct weighted_sum *sum, uint32_t metric, uint32_t weight)
{
    sum->terms[sum->count].metric = metric;
    sum->terms[sum->count++].weight = weight;
}

/* What one burst stands for, in the misses of instructions or of data, where there are many. */
static double burst_worth(const struct profile *profile, bool is_of_instructions)
{
    enum {
        FIRST_LEVEL_LINES = 512
    };
    static const char *const names[][2] = {{"D1mr", "D1mw"}, {"I1mr", "I1mr"}};
    double misses = 1, variance = 0;
    for (unsigned index = 0; index < 2; index++) {
        uint32_t metric = profile_find_metric(profile, names[is_of_instructions][index]);
        uint32_t own = metric == NO_ID ? NO_ID : burst_companion(profile, metric, VARIANCE_ENDING);
        if (own == NO_ID)
            continue;
        misses += (double)costs_total(&profile->self_costs, metric);
        variance += (double)costs_total(&profile->self_costs, own) * VARIANCE_UNIT;
    }
    return MAX(variance / misses, BURST_WEIGHT * FIRST_LEVEL_LINES);
}

void measure_add_errors(struct measure *measure, const struct profile *profile)
{
    for (uint32_t term = 0; term < measure->amount.count; term++) {
        uint32_t metric = measure->amount.terms[term].metric;
        uint32_t weight = measure->amount.terms[term].weight;
        uint32_t variance = burst_companion(profile, metric, VARIANCE_ENDING);
        uint32_t doubt = burst_companion(profile, metric, DOUBT_ENDING);
        if (variance == NO_ID || doubt == NO_ID)
            continue;
        add_term(&measure->variance, variance, weight * weight);
        add_term(&measure->doubt, doubt, weight);
        double worth = weight * burst_worth(profile, profile->metrics[metric].name[0] == 'I');
        measure->burst_worth = MAX(measure->burst_worth, worth);
    }
}

double burst_error(const struct measure *measure, struct cost cost)
{
    /* What no burst met may still be as much as three stand for. */
    const double z = 1.96, unseen = 3;
    return hypot(z * sqrt((double)cost.variance * VARIANCE_UNIT), unseen * measure->burst_worth) +
           cost.doubt;
}

double burst_value_error(const struct measure *measure, struct cost cost)
{
    cost.amount = (uint64_t)ceil(burst_error(measure, cost));
    return measure_value(measure, cost);
}

struct number_text format_burst_error(const struct measure *measure, struct cost cost)
{
    struct number_text text = {""};
    cost.amount = (uint64_t)ceil(burst_error(measure, cost));
    if (cost.amount > 0)
        g_snprintf(text.text, sizeof text.text, " ±%s", format_cost(measure, cost).text);
    return text;
}
