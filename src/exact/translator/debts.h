/* What a trace has run and not yet counted, on its way to one of its blocks.
 *
 * Leaving the trace adds the instructions to the running total and pushes the calls that are still
 * open. The counters of its legs, and the cost of the calls that it made whole, are worked out only
 * when counts are saved: a leg was taken as often as the block after it was left. */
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
    uint32_t instructions; /* Those owed on entry. */
    uint32_t depth;
    int32_t stack_offset; /* On entry. */
};

struct debt {
    const struct debt *older; /* In the list of all. */
    const struct path *leg;
    const struct block *block; /* The copy that the leg leads to. */
    const struct open_call *innermost;
    uint32_t instructions;
    /* So many of the innermost calls are sure to have their return address as it was pushed, and at
     * a known distance: their offset less this one. */
    uint32_t intact_calls;
    int32_t stack_offset;
};

/* Whether a block with this debt, which ends in a return, is sure to close the innermost call. */
bool debt_proves_return(const struct debt *debt, struct stack_use use);

/* For the block that is made next. Needs the translator lock. */
const struct debt *debt_after(const struct path *leg, struct stack_use use);

/* Lists the open calls from the outermost on, and returns their number. `debt` may be NULL. */
unsigned debt_open_calls(const struct debt *debt, const struct open_call *calls[OPEN_CALL_LIMIT]);

/* Does in C what a linked path out of the block does first. */
void debt_pay(struct thread *thread, const struct debt *debt);

/* Brings the thread's counters up to date. It must be outside all traces. */
void debts_settle(struct thread *thread);

void debts_clear(void);
