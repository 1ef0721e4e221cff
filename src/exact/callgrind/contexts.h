/* The contexts that --separate-callers, --separate-recs and --fn-skip tell apart.
 *
 * A context is a function with its nearest callers and its level of recursion, or else a skipped
 * function together with the call that pays for it. An arc is an edge from one context to another.
 * Both have tags from one series; tag 0 is the context of code that nothing has called. Each open
 * call keeps its arc in `frame.context`, so the present context follows from the shadow stack. */
#pragma once

#include "exact/callgrind/functions.h"

/* In `frame.context`: the call has been counted, though the thread now drops its counts. */
#define FRAME_IS_COUNTED (UINT32_C(1) << 31)

struct arc {
    uint32_t caller, callee;
    bool is_hidden; /* It enters a skipped function or a fragment, so the profile lacks it. */
    bool deepens;   /* It counts as one more open call of the function. */
};

static inline uint32_t arc_tag_of(const struct frame *frame)
{
    return frame->context & ~FRAME_IS_COUNTED;
}

/* Without contexts every frame has tag 0, an arc that deepens. */
const struct arc *arc_of(const struct frame *frame);

void contexts_init(void);

/* Gives the newest frame its arc. */
void contexts_enter(struct thread *thread, struct frame *frame);

/* Describes the tags that the process's file does not know yet. */
void contexts_write(struct process *process);
