/* Walks the calling thread's own stack, for samples and for hooks. */
#pragma once

#include "sampler/extension.h"
#include "stacks/capture.h"
#include "stacks/known_stacks.h"

struct thread;

/* For sampler_present_stack and sampler_call_context. A zeroed struct is empty. */
struct thread_contexts {
    bool is_in_use; /* A signal handler that calls a hook meanwhile must leave the rest alone. */
    uint64_t loads; /* Of libraries, when `known` was last cleared. */
    struct known_stacks known;
    struct call_context of_handler;
    struct call_context passing; /* One that is not remembered. */
    uint64_t first_walk;         /* In ticks. */
    uint64_t walks;
    struct unwind_trace *trace;
};

/* The caller holds the thread's `is_busy`. */
uint32_t walk_own_stack(struct thread *thread, struct capture *capture);

/* For a new thread. */
void thread_contexts_forget(struct thread_contexts *contexts);
