/* How far misses that were estimated from bursts may be off. */
#pragma once

#include "analysis/measure/measure.h"

/* Gives a measure with its `amount` the terms of its error, if it has any. */
void measure_add_errors(struct measure *measure, const struct profile *profile);

static inline bool is_from_bursts(const struct measure *measure)
{
    return measure->variance.count > 0;
}

/* Half the width of an interval that holds the true amount with at least 95% confidence. It is 0
 * for an exact measure. */
double burst_error(const struct measure *measure, struct cost cost);

/* The same for measure_value. */
double burst_value_error(const struct measure *measure, struct cost cost);

/* " ±12.3M" or " ±0.4%", to follow format_cost; empty for an exact measure. */
struct number_text format_burst_error(const struct measure *measure, struct cost cost);
