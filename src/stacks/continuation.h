/* Continues an OpenMP worker's stack into the code that forked it.
 *
 * The forking thread's frames stay as they are until its region ends, so nothing is walked at the
 * fork. It leaves a fork point, from which a worker walks on when it is sampled. */
#pragma once

#include "stacks/interpreters.h"
#include "stacks/status.h"
#include "unwind/unwind.h"

/* Stays mapped after its region has ended, and is used again. */
struct fork_point {
    volatile uint32_t sequence; /* Changes when the region ends. */
    uint32_t outer_sequence;    /* The forking thread's own continuation. */
    uintptr_t outer;
    struct unwind_call call;
    uint32_t tid; /* Of the forking thread. */
    uintptr_t
        runtime_code; /* In a runtime that calls bodies from a frame of computed size, or 0. */
};

enum continued {
    CONTINUED_TO_ROOT,
    CONTINUED_PARTLY,
    CONTINUED_TOO_LATE, /* The region has ended; the stack is as it was. */
};

/* Appends MARKER_OPENMP_FORK and the forking frames, for each team that the thread works for.
 * There is room for `room` frames after the stack's `count`. A stack that is not complete is
 * continued only if it ends where the runtime called the region's body. */
enum continued continue_stack(struct unwinder *unwinder, const struct python_finder *python,
                              const struct unwind_target *target,
                              const struct thread_status *status, struct unwind_stack *stack,
                              size_t room, bool is_complete);
