/* Divides the elapsed time of one sampled run, by cause and by own function.
 *
 * It follows the *lead*, the rank that computes longest, since the others wait for that one. Times
 * are seconds. A *worker* is one thread of one rank. */
#pragma once

#include "analysis/view/view.h"

enum loss_cause {
    LOSS_SERIAL,
    LOSS_SLOWER, /* In one run: the work itself, divided evenly among the workers. */
    LOSS_IMBALANCE,
    LOSS_MPI,
    LOSS_OPENMP,
    LOSS_CAUSE_COUNT,
};

struct function_times {
    double elapsed;     /* In the lead, with the libraries and the waits below it. */
    double work;        /* Of all workers, without waits and queueing, divided by their number. */
    double serial;      /* The part of that work during which other workers were idle. */
    uint64_t instances; /* If it is the body of an OpenMP region, in a mean rank. */
};

struct run_parts {
    uint32_t lead; /* A process. */
    uint32_t ranks;
    uint32_t threads;       /* In each rank. */
    bool has_other_threads; /* They are not OpenMP's, so why they wait is unknown. */
    uint32_t main_region;   /* The body of the longest OpenMP region, or NO_ID. */
    uint64_t collectives;   /* Calls of MPI's collectives, in a mean rank. */
    double elapsed;
    double parts[LOSS_CAUSE_COUNT];   /* They add up to `elapsed`. */
    struct function_times *functions; /* By function id. */
};

struct run_parts divide_run(const struct view *view);

static inline uint32_t worker_count(const struct run_parts *run)
{
    return run->ranks * run->threads;
}
