/* A cost as scripts get it. */
#pragma once

#include "analysis/measure/measure.h"
#include "support/json.h"

/* Seconds, a count or a rate, as the measure has it. */
static inline json_t *json_cost(const struct measure *measure, struct cost cost)
{
    if (measure->is_time || measure->is_rate)
        return json_number(measure_value(measure, cost));
    return json_count(cost.amount);
}
