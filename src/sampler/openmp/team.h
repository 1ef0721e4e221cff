/* Times the instances of regions and the waits in them, whichever runtime reports them.
 *
 * A wait at a barrier has two parts. Until the team's last piece of work ends it is imbalance, and
 * from then on it is the runtime's overhead, so imbalance does not depend on the wait policy.
 * Nothing here uses floating point, whose flags and traps belong to the program. */
#pragma once

#include "sampler/openmp/tallies.h"
#include "stacks/continuation.h"

struct barrier {
    uint64_t last_work;
    /* The master's. It names the barrier, which a compiler may have copied for each branch. */
    volatile uintptr_t return_address;
};

/* One instance of a region. Its cost is that of moving cache lines between processors, so each line
 * goes one way. */
struct team {
    /* From the master to the workers. */
    _Alignas(CACHE_LINE) void *task_reductions; /* libgomp looks here; see gomp_regions.c. */
    void (*body)(void *);
    void *data;
    uint32_t region;
    uint32_t sequence;
    uint64_t start;
    uint64_t earlier_end; /* Of the instance before. */

    /* From the workers to the master: their times up to the closing barrier and in tasks there,
     * over all instances, and when the last of those ended. */
    _Alignas(CACHE_LINE) uint64_t worked;
    uint64_t last_work;

    /* Barriers take turns, since some threads reach one while others still leave the last. */
    _Alignas(CACHE_LINE) struct barrier barriers[2];
    _Alignas(CACHE_LINE) struct fork_point fork;
    _Alignas(CACHE_LINE) const struct openmp_runtime *runtime;
    uint32_t outer_width; /* How many threads the teams around it have; 0 if there are none. */
};

struct wait {
    struct wait *outer;
    struct site_tally *tally; /* At a barrier, only while it lasts. */
    const struct barrier *barrier;
    uint64_t *last_work; /* NULL if it is no barrier, or the master's closing one. */
    uint64_t since;      /* When it began, was suspended or was resumed. */
    uint64_t waited;     /* Before that. */
    enum activity activity, outer_activity;
    bool is_suspended;
    bool is_cancelled; /* Then no last thread came to release the others. */
    bool is_reported;  /* These two are for ompt.c. */
    const void *task;
};

/* A thread's part in one team. */
struct level {
    struct team *team;
    struct level *outer, *inner;
    uint32_t size;
    uint32_t barrier_count;
    bool is_master;
    bool has_arrived; /* At the closing barrier. */
    bool is_split;    /* For gomp_regions.c. */
    struct wait closing;
    uint64_t start;
    struct site_tally *tally;
    const void *parallel_data; /* For ompt.c. */

    /* The rest is the master's. */
    uint64_t worked, last_work;
    uint64_t workers_before;   /* The team's `worked` at the start. */
    uintptr_t reported_caller; /* For ompt.c. */
    uint32_t outer_region;
    enum activity outer_activity;
    struct team own_team;
};

/* Makes the thread the master of a new team; NULL when memory has run out. */
struct team *team_begin(struct openmp_thread *self, uintptr_t body, uintptr_t return_address,
                        struct unwind_call call);
void team_end(struct openmp_thread *self);

static inline bool is_master_of(const struct openmp_thread *self, const struct team *team)
{
    return self->level && &self->level->own_team == team;
}

/* The master and each worker call these around the region's body. The second only if the first
 * succeeded. */
bool member_begin(struct openmp_thread *self, struct team *team, uint32_t size);
void member_arrive(struct openmp_thread *self);

/* For a thread that the closing barrier has just released. Fetches from the other processors what
 * it will need to end this instance or join the next, while the runtime does its own work. */
void prefetch_team(const struct level *level);

/* For a thread in a region. The second only if the first succeeded. */
bool wait_begin(struct openmp_thread *self, enum openmp_site_kind kind, uintptr_t return_address);
void wait_end(struct openmp_thread *self);

static inline bool is_waiting(const struct openmp_thread *self)
{
    return self && self->wait && !self->wait->is_suspended;
}

/* Around a task that runs during the innermost wait. */
void wait_suspend(struct openmp_thread *self);
void wait_resume(struct openmp_thread *self);

/* Records how long each wait that has not ended has lasted. Safe at signal time. */
void open_waits_put(struct record_buffer *out, uint64_t now, double nanoseconds_per_tick);
