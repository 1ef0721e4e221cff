/* How far one host's clock is ahead of another's as the run goes on, fitted to noisy looks at it.
 * Times are nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    KNOT_LIMIT = 64,
    FEWEST_SIGHTS = 3, /* For one knot. */
};

/* One look at how far the clock of a link's second host is ahead of its first's. */
struct sight {
    uint32_t link;
    bool is_collective;
    double time; /* On the first host. */
    double offset, least, most;
    double weight;
    double level; /* `offset` without the drift, to sort by. */
};

struct link {
    uint32_t hosts[2];
    uint32_t collectives;
    double weight;
    struct sight *sights; /* In order of time. */
    uint32_t sight_count;
};

struct knot {
    double time, offset;
};

/* Straight between the knots, and beyond them with the mean drift. */
struct curve {
    struct knot knots[KNOT_LIMIT + 1];
    uint32_t count;
    double drift;
};

/* Reorders the link's sights. Returns how far they typically lie from the curve. */
double fit_curve(struct curve *curve, const struct link *link);

double curve_at(const struct curve *curve, double time);
