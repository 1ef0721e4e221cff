/* Turns the rows of one image's samples into costs, and into the sums of its threads. */
#pragma once

#include "profile/loading/image.h"
#include "profile/loading/period_sums.h"
#include "profile/loading/sample_weights.h"
#include "profile/loading/stack_table.h"
#include "recording/sample_records.h"

struct sample_row {
    uint32_t whole;  /* The thread. */
    uint32_t thread; /* The one that gets its costs, or NO_ID if the cut leaves it out. */
    struct stack stack;
    enum sample_kind kind;
    enum activity activity;
    uint32_t region;
    uint64_t samples;
    uint64_t value;
    uint64_t waited;
};

struct thread_sums {
    uint32_t thread;
    struct sample_series time, events;
    uint64_t blocked; /* By the thread's own clocks. */
    uint64_t probed;
    uint64_t queued; /* The part of `blocked` in which it only lacked a processor. */
    struct period_sums periods;
};

struct sample_state {
    struct stack_table table;
    struct id_map thread_index;
    struct thread_sums *threads;
    uint32_t thread_count;
    struct byte_reader probes;  /* The rest of the latest RECORD_BLOCKED. */
    struct byte_reader unsaved; /* Likewise of RECORD_UNSAVED. */
    uint32_t cpu, wall;
};

/* These make what is not there yet. Pointers to sums go stale when another is made. */
struct sample_state *sample_state_of(struct image *image);
struct thread_sums *thread_sums_of(struct image *image, uint32_t thread);
struct period_sum *period_sum_of_row(struct image *image, const struct sample_row *row);

/* Any kind of row. */
void sample_row_take(struct image *image, const struct sample_row *row);
/* A row whose value is final: running, blocked, or an event. */
void sample_row_add_costs(struct image *image, const struct sample_row *row);

/* From the image's start. */
uint64_t thread_birth(const struct image *image, uint32_t thread);
