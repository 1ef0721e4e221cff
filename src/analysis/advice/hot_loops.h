/* The loops of the source that have cost in a view, each with all that the compiler made of it. */
#pragma once

#include "analysis/loops/diagnosis.h"
#include "analysis/view/view.h"

/* What the simulated first-level cache did. */
struct loop_misses {
    uint64_t passes; /* 0 if the cache was not simulated. */
    uint64_t accesses;
    uint64_t misses;
};

struct hot_loop {
    const struct loop *loop;  /* The costliest copy. */
    uint32_t function;        /* The one whose source holds it. */
    struct cost self;         /* Without inner loops... */
    struct cost calls;        /* ...like this. */
    struct cost around;       /* The same two, of the loop just outside that copy. */
    uint64_t kernel_time;     /* The part of `self` that was in the kernel, for page faults. */
    struct loop_misses cache; /* Of the costliest copy. */
    bool has_vector_copy;
};

struct hot_loops {
    struct loops *loops;
    struct cost *self_costs; /* By loop, like... */
    struct cost *call_costs;
    uint32_t *owners;      /* ...the index of its hot loop, or NO_ID. */
    struct hot_loop *list; /* By the falling cost of that copy, with its calls. */
    uint32_t count;
};

/* Searches the functions that have a location flagged in `wanted`. */
struct hot_loops *hot_loops_create(const struct view *view, const bool *wanted);
void hot_loops_destroy(struct hot_loops *hot);
DEFINE_CLEANUP(hot_loops, hot_loops_destroy)

static inline struct cost cost_with_calls(const struct hot_loop *loop)
{
    struct cost cost = loop->self;
    cost_add(&cost, loop->calls);
    return cost;
}

/* NULL if the location is in none. */
const struct hot_loop *hot_loop_at(const struct hot_loops *hot, const struct location *location);
