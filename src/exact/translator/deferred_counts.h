/* What a trace has run and not yet counted, on its way to one of its blocks.
 *
 * Leaving the trace adds the costs to the running totals and pushes the calls that are still
 * open. The counters of its trace edges are worked out only when counts are saved: each was taken
 * as often as the block after it was left. The calls that it made whole are in replay.h. */
#pragma once

#include "exact/translator/blocks.h"

/* What a block does to the stack before its last transfer, relative to the stack pointer on entry.
 */
struct stack_use {
    int32_t change;
    int32_t highest;
    bool is_known; /* It stores only by pushing, and moves the stack pointer only by constants. */
};

/* A call that a trace has made. Its stack pointer is in thread->open_calls[depth]. */
struct open_call {
    const struct open_call *outer;
    struct edge *edge;
    const uint32_t *costs; /* Those deferred on entry. */
    uint32_t depth;
    int32_t stack_offset; /* On entry. */
};

struct deferred_counts {
    const struct deferred_counts *older; /* In the list of all. */
    /* The last before it in the trace that changed the context or split lines, or NULL. */
    const struct deferred_counts *earlier_step;
    const struct path *trace_edge;
    const struct block *block; /* The copy that the trace edge leads to. */
    const struct open_call *innermost;
    /* So many of the innermost calls are sure to have their return address as it was pushed, and at
     * a known distance: their offset less this one. */
    uint32_t intact_calls;
    int32_t stack_offset;
    struct flops flops;
    bool splits_lines; /* The block before the trace edge does. */
    bool needs_replay; /* It has closed a call, or run code that splits lines. */
    uint32_t costs[];  /* By event. */
};

/* Whether a block with these counts, which ends in a return, is sure to close the innermost call.
 */
bool deferred_proves_return(const struct deferred_counts *deferred, struct stack_use use);

/* For the block that is made next. Needs the translator lock. */
const struct deferred_counts *deferred_after(const struct path *trace_edge, struct stack_use use);

/* Lists the open calls from the outermost on, and returns their number. `deferred` may be NULL. */
unsigned deferred_open_calls(const struct deferred_counts *deferred,
                             const struct open_call *calls[OPEN_CALL_LIMIT]);

/* What leaving by `path` adds to the running totals: its own costs, and all that is deferred. */
void path_costs_with_trace(const struct path *path, uint32_t costs[EVENT_LIMIT]);

/* Pushes the open calls and counts the costs, as a linked path out of the block does. */
void deferred_apply(struct thread *thread, const struct deferred_counts *deferred);

/* Brings the thread's counters up to date. It must be outside all traces. */
void deferred_settle(struct thread *thread);

void deferred_clear(void);
