/* What changed between two profiles, row by row of a breakdown.
 *
 * Functions are matched by name, so rebuilds, moved libraries and clone suffixes do not matter.
 * Module and file only tell namesakes apart. */
#pragma once

#include "analysis/breakdown/breakdown.h"

enum verdict {
    VERDICT_UNKNOWN, /* The costs are times, and the number of samples behind them is not known. */
    VERDICT_SAME,    /* Equal counts, or a difference within the noise of sampling. */
    VERDICT_CHANGED,
};

/* What one profile lacks has no row there, NO_ID and zero costs. */
struct diff_side {
    const struct breakdown_row *row;
    uint32_t function; /* NO_ID unless it is a key. */
    struct cost self;
    struct cost inclusive;
    uint64_t calls;
    bool knows_calls;
    bool inclusive_is_bound;
};

struct diff_row {
    const char *name; /* Of the function, by which equal changes are ordered. */
    struct diff_side before;
    struct diff_side after;
    enum verdict self_verdict;
    enum verdict inclusive_verdict;
};

struct diff {
    const struct view *before;
    const struct view *after;
    struct breakdown *befores, *afters;
    double run_drift;
    enum verdict total_verdict;
    struct diff_row *rows; /* By falling size of the change in self cost, then inclusive cost. */
    uint32_t row_count;
};

/* The first metric of `before` that `after` has too; NULL if there is none. */
const char *diff_default_metric(const struct profile *before, const struct profile *after,
                                GError **error);

/* On a shared machine. */
static const double USUAL_RUN_DRIFT = 0.2;

/* Both views must have the same measure. The diff borrows them. `run_drift` is the share by which
 * a whole run's time may change, evenly, for no cause in the program. */
struct diff *diff_create(const struct view *before, const struct view *after,
                         const struct key_list *keys, double run_drift);
void diff_destroy(struct diff *diff);
DEFINE_CLEANUP(diff, diff_destroy)
