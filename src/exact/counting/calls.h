/* The shadow stack, which follows the program through the tree of calling contexts.
 *
 * Leaving a call counts it in its tally, and adds what the thread's running totals have gained. The
 * frame remembers the instructions on entry; other running events are subtracted from the tally
 * then. A tail call is a frame with its caller's stack pointer, and one return closes both. Linked
 * code does the same as these. */
#pragma once

#include "exact/counting/contexts.h"
#include "exact/counting/edges.h"

/* Gives the thread an empty shadow stack, for the stack and the code that it is in. Any calls that
 * it had must be paused. Needs the translator lock. */
void calls_start(struct thread *thread);

/* After the thread's variant of the code has changed. */
void calls_choose_landings(struct thread *thread);

/* With no call open, the thread has gone on to other code. Needs the translator lock. */
void calls_restart(struct thread *thread);

static inline bool has_open_call(const struct thread *thread)
{
    return thread->top > thread->frames;
}

/* The call that was handed over pays too. NULL for any other. */
static inline struct tally *second_payer(struct thread *thread, const struct tally *tally)
{
    bool is_handover = key_kind(tally->key) == KEY_HANDOVER;
    return is_handover ? tally_of(&thread->contexts, nodes[tally->node].parent) : NULL;
}

void calls_enter_at(struct thread *thread, struct edge *edge, uint64_t stack_pointer);

static inline void calls_enter(struct thread *thread, struct edge *edge)
{
    calls_enter_at(thread, edge, STACK_POINTER(thread));
}

/* Makes the newest call, which must be observed, go on as if it had been made in `caller`. */
void calls_hand_over(struct thread *thread, uint32_t caller);

/* For a call that no path counts. */
void calls_count_and_enter(struct thread *thread, struct edge *edge);
struct edge *calls_leave(struct thread *thread);

/* Between these, the tallies hold what the open calls have cost so far, and may be dropped. */
void calls_pause(struct thread *thread);
void calls_resume(struct thread *thread);

/* A loop of tail calls would fill the shadow stack, so this runs whenever one pushes a frame at a
 * multiple of TAIL_CHECK_BYTES. It closes the rounds of the loop. */
void calls_trim_tail_calls(struct thread *thread, void *unused);

enum {
    TAIL_CHECK_BYTES = 1 << 14
};
