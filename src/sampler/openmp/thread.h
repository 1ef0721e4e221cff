/* The state of a thread that takes part in OpenMP regions. Its memory is never unmapped, so other
 * threads may look at it at any time, and it passes to a later thread with all that it counted. */
#pragma once

#include "base/arena.h"
#include "base/id_map.h"
#include "sampler/openmp/openmp.h"
#include "sampler/ticks.h"

enum {
    CACHE_LINE = 64,
    HISTORY_LENGTH = 1024,
    RECENT_WORK_LIMIT = 1024,
};

struct work_sample {
    uint64_t time;
    uint32_t stack, region;
};

/* A thread's samples since its last barrier; see lateness.h. */
struct recent_work {
    uint32_t count;
    uint32_t stride, joined; /* An entry stands for `stride` + 1 samples, a power of two. */
    struct work_sample samples[RECENT_WORK_LIMIT];
};

struct openmp_thread {
    struct thread_status *status;
    struct level *level; /* The innermost team that it is in, or NULL. */
    struct level *outermost_level;
    struct wait *wait; /* The innermost, or NULL. */
    struct wait *spare_waits;
    /* The region that it is about to fork, where a hook saw more than OMPT will tell. */
    uintptr_t next_body, next_caller;
    bool is_testing_lock;       /* For ompt.c. */
    struct recent_waits recent; /* In ticks. */
    struct id_map tallies;
    struct arena arena;

    struct openmp_thread *next;
    bool is_taken;
    /* A ring of changes: the tick, doubled, plus 1 if it began to work in a region. */
    volatile uint64_t change_count;
    volatile uint64_t changes[HISTORY_LENGTH];
    struct recent_work work;
};

/* NULL if the thread has not been in a region. */
static inline struct openmp_thread *openmp_thread_of(struct sampled_thread *thread)
{
    struct openmp_thread *self = NULL;
    if (thread)
        __builtin_memcpy(&self, thread->room[EXTENSION_OPENMP], sizeof self);
    return self;
}

struct openmp_thread *openmp_thread_create(void);

/* The calling thread's; NULL if it is not sampled or memory has run out. */
static inline struct openmp_thread *openmp_thread_get(void)
{
    return openmp_thread_of(current_thread) ?: openmp_thread_create();
}

/* The calling thread's, if it is in a region. */
static inline struct openmp_thread *openmp_thread_in_region(void)
{
    struct openmp_thread *self = openmp_thread_of(current_thread);
    return self && self->level ? self : NULL;
}

/* The start of the list of all, in use or not. */
struct openmp_thread *openmp_threads(void);

/* In a forked child. */
void openmp_threads_forget(void);

static inline void set_activity(struct openmp_thread *self, enum activity activity, uint64_t now)
{
    self->status->activity = activity;
    self->changes[self->change_count % HISTORY_LENGTH] =
        now << 1 | (activity == ACTIVITY_WORKING && self->level);
    self->change_count++;
}
