/* The sampler's state for each thread, from its creation to its end.
 * A thread's memory is never unmapped, so others may look at it at any time. */
#pragma once

#include "sampler/extension.h"
#include "sampler/threads/account.h"
#include "sampler/threads/clock.h"
#include "sampler/threads/own_stack.h"
#include "sampler/threads/rhythm.h"
#include "sampler/threads/signal_mask.h"
#include "sampler/threads/signal_stack.h"

/* How far others have been told of a thread's samples. Times are on its CPU clock. */
struct told {
    uint64_t cpu, in_step;
    uint64_t pending_kernel_time;
    struct sample kernel_place;
    uint64_t kernel_place_expires;
};

struct thread {
    struct sampled_thread shared;
    bool is_taken;
    bool is_busy; /* Guards the account, the walker and the work stack. */
    struct thread_clock clock;
    struct account account;
    struct signal_mask mask;
    struct signal_stack signal_stack;
    struct rhythm rhythm;
    bool has_just_slept; /* Between its last two samples. */
    struct told told;
    uint64_t name_checked;
    bool had_signal_blocked; /* Before a fork. */
    /* The part of the thread's own stack that is known to be mapped. May be empty. */
    uintptr_t stack_start, stack_end;
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
    struct walker *walker;
    struct thread_contexts contexts;
    char *work_stack_end;
};

static inline struct thread *this_thread(void)
{
    return (struct thread *)current_thread;
}

/* State for a thread that is about to be created; NULL when memory has run out. */
struct thread *thread_reserve(void);
/* For a thread that could not be created after all. */
void thread_release(struct thread *thread);

/* Starts to sample the calling thread. */
void thread_begin(struct thread *thread, struct moment start);
void thread_end(struct thread *thread);

/* In the thread itself, with all signals blocked. The time between the two goes to no code. */
void thread_stop_clock(struct thread *thread);
void thread_start_clock(struct thread *thread);

/* Notices that the calling thread has a new name. Safe at signal time. */
void thread_check_name(const struct thread *thread);

/* Brings every thread's account up to now. Returns all CPU time that they have ever charged. */
uint64_t threads_settle(void);

/* In a forked child: frees every thread but the caller, which is returned as if just reserved. */
struct thread *threads_forget(void);

/* Adds records for new and renamed threads, or for all. Safe at signal time. */
void threads_put(bool all, struct record_buffer *out);
