/* Sets the times of one profile beside the counts of another, of the same binary doing the same
 * work. That gives the rates for which one would otherwise need hardware counters. */
#pragma once

#include "analysis/breakdown/breakdown.h"

/* A function or loop. Rates are NAN where a side is missing or the samples are too few. */
struct rate_row {
    const struct breakdown_row *timed; /* One of these two may be NULL. */
    const struct breakdown_row *counted;
    uint64_t flops;
    uint64_t vector_flops;
    double seconds_per_call; /* With what it calls. */
    double instructions_per_nanosecond;
    double gigaflops;
};

struct rates {
    struct breakdown *timed;
    struct breakdown *counted;
    bool knows_flops;
    struct rate_row total; /* Without `timed` and `counted`. */
    struct rate_row *rows; /* By falling time, then instructions. */
    uint32_t row_count;
};

/* Fails if the programs are different builds; of lesser doubts it warns in the notes of `noted`. */
bool rates_check_profiles(struct profile *noted, const struct profile *other, GError **error);

/* `timed` measures a time and `counted` instructions. `key` is KEY_FUNCTION or KEY_LOOP. */
struct rates *rates_create(const struct view *timed, const struct view *counted, enum key key);
void rates_destroy(struct rates *rates);
DEFINE_CLEANUP(rates, rates_destroy)
