/* Fits the weights of samples to the totals that threads measured. docs/internals/format/samples.md
 * has the rules. A thread with enough samples keeps its own total; brief ones share theirs, since a
 * thread of one sample or none says nothing about itself, but a crowd of them does. */
#pragma once

#include "profile/profile.h"

enum sample_source {
    SOURCE_POINT,
    SOURCE_KERNEL_TICK,
    SOURCE_KERNEL_POINT,
    SOURCE_COUNT,
};

#define ROW_LEFT_OUT SIZE_MAX

struct series_row {
    size_t row; /* In the profile's stack costs, without its value so far, or ROW_LEFT_OUT. */
    uint64_t weight;
    uint64_t samples;
    enum sample_source source;
    bool is_complete;
};

/* One thread's samples of one metric. Zeroed but for the first three, it is empty. */
struct sample_series {
    uint32_t thread; /* That gets the total if there are no samples, or NO_ID. */
    uint32_t metric;
    uint32_t wider_metric; /* It includes `metric`, as wall does cpu. Or NO_ID. */
    uint64_t measured;
    double squares; /* What the squared weights should sum to; 0 if not known. */
    uint64_t in_step, kernel_in_step;
    /* Where only ticks took the samples: the time of its start, as an angle between two ticks. */
    double start_cosine, start_sine;
    uint32_t starts;
    uint64_t weights[SOURCE_COUNT];
    uint64_t samples[SOURCE_COUNT];
    struct series_row *rows;
    uint32_t row_count;
};

void sample_series_add(struct sample_series *series, struct series_row row);

/* Gives the rows their values and takes the series over. A brief thread's has to wait. */
void sample_series_finish(struct sample_series *series, struct profile *profile);

/* After the last process of a run. */
void profile_finish_brief_threads(struct profile *profile);
