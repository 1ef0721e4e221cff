/* The rows of docs/internals/format/samples.md, summed by place, phase and slice of time.
 * Times count from the run's start. */
#pragma once

#include <glib.h>

#include "recording/period_records.h"
#include "recording/sample_records.h"

struct row_place {
    uint32_t thread;
    uint32_t tid; /* Only in the rows of a blocked record. */
    uint32_t stack;
    enum sample_kind kind;
    enum activity activity;
    uint32_t region;
    uint32_t phase;
};

struct row_amount {
    uint64_t samples, value, waited;
};

struct row_sums {
    GHashTable *rows;
    unsigned shift; /* Of the slices. */
};

void row_sums_init(struct row_sums *sums);
void row_sums_deinit(struct row_sums *sums);

/* The amount came about evenly from `start` to `end`. With an `end` of 0 it has no slice. */
void row_sums_add(struct row_sums *sums, struct row_place place, struct row_amount amount,
                  uint64_t start, uint64_t end);

/* Joins slices, unless they are as wide already. */
void row_sums_widen(struct row_sums *sums, unsigned shift);

/* Into the open record. */
void row_sums_put(const struct row_sums *sums, struct record_buffer *out);
