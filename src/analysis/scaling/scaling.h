/* How several sampled runs of one program scale, from the one with the fewest workers on.
 *
 * Perfect scaling divides that run's time by the growth in workers (strong), or keeps it (weak).
 * The *loss* is the time over that. Times are seconds. */
#pragma once

#include <jansson.h>

#include "analysis/scaling/run_parts.h"

struct scaled_time {
    double elapsed;
    double speedup; /* Of the work done in a second; NAN if either time is 0. */
    double loss;
};

struct scaled_run {
    const struct view *view;
    struct run_parts parts;
    uint32_t *in_first; /* By function: its partner in the first run, or NO_ID. */
    double ideal;       /* Its perfect time over the first run's. */
    struct scaled_time time;
    double efficiency;
    double losses[LOSS_CAUSE_COUNT]; /* They add up to the loss. */
};

struct scaled_function {
    uint32_t function;         /* Of the last run. */
    struct scaled_time *times; /* By run. */
};

struct scaling {
    bool is_weak;
    struct scaled_run *runs;           /* By rising number of workers. */
    struct scaled_function *functions; /* By falling loss in the last run. */
    uint32_t run_count, function_count;
    GPtrArray *warnings;
};

/* Every view must measure time. */
struct scaling *scaling_create(const struct view *const *views, uint32_t count, bool is_weak);
void scaling_destroy(struct scaling *scaling);
DEFINE_CLEANUP(scaling, scaling_destroy)

static inline const struct scaled_run *scaling_last(const struct scaling *scaling)
{
    return &scaling->runs[scaling->run_count - 1];
}

json_t *scaling_runs_json(const struct scaling *scaling);
/* A list with one value per run. `field` is an offset in struct scaled_time. */
json_t *scaled_function_json(const struct scaling *scaling, const struct scaled_function *function,
                             size_t field);
