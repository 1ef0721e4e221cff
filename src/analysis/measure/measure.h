/* What a view measures: one of the profile's metrics, or one derived from them. */
#pragma once

#include "profile/profile.h"
#include "support/units.h"

/* `basis` is what `amount` rests on: the number of samples in a sampled profile, the denominator
 * of a rate, and otherwise 0. */
struct cost {
    uint64_t amount;
    uint64_t basis;
    float variance, doubt; /* Of an estimate from bursts: see burst_error.h. */
};

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->amount += cost.amount;
    sum->basis += cost.basis;
    sum->variance += cost.variance;
    sum->doubt += cost.doubt;
}

/* Stops at zero. */
static inline struct cost cost_minus(struct cost left, struct cost right)
{
    return (struct cost){left.amount - MIN(left.amount, right.amount),
                         left.basis - MIN(left.basis, right.basis),
                         MAX(left.variance - right.variance, 0), MAX(left.doubt - right.doubt, 0)};
}

static inline struct cost cost_least(struct cost left, struct cost right)
{
    return (struct cost){MIN(left.amount, right.amount), MIN(left.basis, right.basis),
                         MIN(left.variance, right.variance), MIN(left.doubt, right.doubt)};
}

/* `factor` is at most 1. */
static inline uint64_t scaled_count(uint64_t count, double factor)
{
    return factor >= 1 ? count : (uint64_t)((double)count * factor + 0.5);
}

static inline double cost_share(struct cost part, struct cost whole)
{
    return whole.amount ? (double)part.amount / (double)whole.amount : 0;
}

enum {
    TERM_LIMIT = 12
};

struct weighted_sum {
    uint32_t count;
    struct {
        uint32_t metric;
        uint32_t weight;
    } terms[TERM_LIMIT];
};

struct measure {
    const char *name;
    const char *unit;
    bool is_time; /* Amounts are nanoseconds. */
    bool is_bytes;
    bool is_rate; /* The value is amount over basis. */
    bool is_sampled;
    struct weighted_sum amount;
    struct weighted_sum basis;
    /* These three are zero unless it is estimated from bursts. */
    struct weighted_sum variance;
    struct weighted_sum doubt;
    double burst_worth;
};

/* A NULL name gives the profile's default. */
bool measure_find(struct measure *measure, const struct profile *profile, const char *name,
                  GError **error);

/* The names of all that measure_find accepts: the recorded ones, then the derived. */
GPtrArray *measure_names(const struct profile *profile);

/* What a metric's name means, in a few words; NULL if sonde does not know. */
const char *metric_description(const char *name);

static inline uint64_t weighted_value(const struct weighted_sum *sum, const struct costs *costs,
                                      size_t row)
{
    uint64_t value = 0;
    for (uint32_t term = 0; term < sum->count; term++)
        value += sum->terms[term].weight * costs_value(costs, row, sum->terms[term].metric);
    return value;
}

static inline struct cost measure_row(const struct measure *measure, const struct costs *costs,
                                      size_t row)
{
    uint64_t amount = weighted_value(&measure->amount, costs, row);
    if (measure->is_sampled)
        return (struct cost){.amount = amount, .basis = amount ? costs->tallies[row] : 0};
    return (struct cost){amount, weighted_value(&measure->basis, costs, row),
                         (float)weighted_value(&measure->variance, costs, row),
                         (float)weighted_value(&measure->doubt, costs, row)};
}

/* Seconds, a count or a rate; NAN for a rate of nothing. */
double measure_value(const struct measure *measure, struct cost cost);
struct number_text format_cost(const struct measure *measure, struct cost cost);
