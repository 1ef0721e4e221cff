/* What the engine and the readers agree on about misses that are estimated from bursts.
 * docs/internals/simulation.md has the method. */
#pragma once

/* Each such metric is followed by two with its name and these endings. */
#define VARIANCE_ENDING ".variance"
#define DOUBT_ENDING ".doubt"

/* Instructions, without the further rounds of repeated ones. They have no costs by context. */
#define METRIC_WITHIN_BURSTS "bursts.within"
#define METRIC_BETWEEN_BURSTS "bursts.between"

enum {
    /* A burst's two stages are in this proportion. */
    WARMING_PARTS = 1,
    MEASURING_PARTS = 2,
    BURST_WEIGHT = 32, /* One instruction in so many is measured. */
    VARIANCE_UNIT = BURST_WEIGHT * BURST_WEIGHT,
};
