/* Sets each hot loop's arithmetic and traffic against the most that its machine can do.
 * docs/reference/roofline.md has the rules. */
#pragma once

#include <jansson.h>

#include "analysis/comparison/rates.h"
#include "analysis/loops/loop_table.h"
#include "profile/ceilings.h"

/* The first are those of enum data_level. */
enum bound {
    BOUND_L2 = LEVEL_L2,
    BOUND_L3 = LEVEL_L3,
    BOUND_MEMORY = LEVEL_MEMORY,
    BOUND_COMPUTE,
    BOUND_LATENCY,
};

/* Rates are per second, of the threads on one host together, and NAN for a level that is absent. */
struct roofline_row {
    const struct rate_row *rate; /* By KEY_LOOP. The timed self cost is the loop's time. */
    const struct loop *loop;     /* Of the timed view. */
    uint32_t threads;
    uint64_t operations;
    uint64_t bytes[LEVEL_COUNT];
    double flops;
    double traffic[LEVEL_COUNT];
    enum data_level level; /* That whose ceiling it comes nearest. */
    enum bound bound;
    double of_ceiling; /* Of its bound; for BOUND_LATENCY, of the nearest. */
    double ceiling;    /* That one, for this loop's threads, precision and share of write-backs. */
};

struct roofline {
    const struct ceilings *ceilings;
    struct view *timed, *counted;
    struct rates *rates;
    struct roofline_row *rows; /* By falling time. */
    uint32_t row_count;
};

struct selected_profile {
    const struct profile *profile;
    const struct selection *selection; /* Its metric and its choice of loops are ignored. */
};

/* Fails, with the remedy, unless `counted` is of `record --roofline` and has its Flops derived.
 * Loops with too few samples, and those in which runtimes wait, are left out. */
struct roofline *roofline_create(struct selected_profile timed, struct selected_profile counted,
                                 GError **error);
void roofline_destroy(struct roofline *roofline);
DEFINE_CLEANUP(roofline, roofline_destroy)

/* "L2", "L3", "memory", "compute" or "latency". Also takes an enum data_level. */
const char *bound_name(unsigned bound);

/* Operations per byte; NAN without traffic. */
double roofline_intensity(const struct roofline_row *row, enum data_level level);

/* In GFLOP/s and GB/s, as `sonde roofline --format json` has them. */
json_t *ceilings_json(const struct ceilings *ceilings);

/* A warning if times and ceilings may not fit together, or NULL. The caller frees it. */
char *doubt_about_roofline(const struct roofline *roofline);
