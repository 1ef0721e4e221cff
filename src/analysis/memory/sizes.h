/* How large each rank grew and how much it read and wrote; without ranks, each process. These are
 * of whole processes: a view keeps one if it keeps any of its threads. Sizes are bytes. */
#pragma once

#include "analysis/view/view.h"
#include "recording/size_curve.h"

struct process_size {
    uint32_t process; /* A rank's largest. */
    uint64_t peak_resident;
    uint64_t peak_heap; /* 0 without --memory. */
    uint64_t bytes_read, bytes_written;
};

struct sizes {
    struct process_size *rows; /* The largest first. */
    uint32_t count;            /* 0 in a profile that does not tell. */
    bool are_ranks;
    uint64_t mean_resident;
    uint64_t bytes_read, bytes_written; /* Of all. */
    const char *bytes_warning;          /* For whatever shows those; NULL if they are complete. */
};

struct sizes *sizes_create(const struct view *view);
void sizes_destroy(struct sizes *sizes);
DEFINE_CLEANUP(sizes, sizes_destroy)

enum {
    TIME_STEPS = 32
};

/* A size in each of equal steps through a process's life. */
struct size_steps {
    uint64_t sizes[TIME_STEPS];
};

uint64_t step_end(const struct process *process, uint32_t step);

/* Adds the highest size during each step, or that at its end. */
void steps_add_curve(struct size_steps *steps, const struct size_curve *curve, enum curve_kind kind,
                     const struct process *process);

/* The highest in each step; 0 where it was not recorded. */
struct size_history {
    struct size_steps resident, heap;
};

struct size_history size_history_of(const struct profile *profile, uint32_t process);

/* By how much it grew after its start, if it was still growing near its end; else 0. */
uint64_t steady_growth(const struct size_steps *steps);
