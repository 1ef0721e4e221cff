/* A sum that was estimated from a subset of operations, with what its error follows from.
 * Operations fall into groups by their lot, which is the same on all ranks. The groups' spread
 * therefore gives the error of a sum over ranks too, though those ranks kept the same operations.
 */
#pragma once

#include <math.h>
#include <stdint.h>

enum {
    ESTIMATE_GROUPS = 16
};

/* Standard errors that hold 19 runs of 20, with that many groups. */
#define STUDENT_FACTOR 2.13

/* Zeroed, it is exactly nothing. */
struct estimate {
    double amount;
    double doubt; /* Further error, which adds up as it is. */
    float groups[ESTIMATE_GROUPS];
};

/* `amount` has been scaled up already, for an operation that was kept by `chance`. */
static inline void estimate_count(struct estimate *sum, double amount, uint32_t lot, double chance)
{
    sum->amount += amount;
    sum->groups[lot % ESTIMATE_GROUPS] += (float)(amount * sqrt(1 - chance));
}

/* An error of its own. Those with one `lot` add up, and others partly cancel. */
static inline void estimate_add_error(struct estimate *sum, double error, uint32_t lot)
{
    double sign = lot / ESTIMATE_GROUPS % 2 ? 1 : -1;
    sum->groups[lot % ESTIMATE_GROUPS] += (float)(sign * error / STUDENT_FACTOR);
}

static inline void estimate_add_spread(struct estimate *sum, const struct estimate *part,
                                       double factor)
{
    for (int group = 0; group < ESTIMATE_GROUPS; group++)
        sum->groups[group] += (float)(part->groups[group] * factor);
}

static inline void estimate_add(struct estimate *sum, const struct estimate *part, double factor)
{
    sum->amount += part->amount * factor;
    sum->doubt += part->doubt * factor;
    estimate_add_spread(sum, part, factor);
}

/* The true sum lies this near in 19 runs of 20. */
static inline double estimate_error(const struct estimate *estimate)
{
    double sum = 0, squares = 0;
    for (int group = 0; group < ESTIMATE_GROUPS; group++) {
        sum += estimate->groups[group];
        squares += (double)estimate->groups[group] * estimate->groups[group];
    }
    double variance = (squares * ESTIMATE_GROUPS - sum * sum) / (ESTIMATE_GROUPS - 1);
    return STUDENT_FACTOR * sqrt(fmax(variance, 0)) + estimate->doubt;
}
