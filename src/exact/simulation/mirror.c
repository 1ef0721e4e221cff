#include "exact/simulation/mirror.h"

#include "base/pages.h"
#include "exact/counting/calls.h"
#include "exact/runtime/failure.h"
#include "exact/simulation/state.h"

/* As for running events, a tally loses the totals on entry and gains them on leaving. */
static inline void add_totals(struct thread *thread, struct tally *tally, int sign)
{
    const unsigned first = __builtin_ctz(late_events), end = 32 - __builtin_clz(late_events);
    for (; tally; tally = second_payer(thread, tally)) {
        for (unsigned event = first; event < end; event++)
            tally->amounts[COLUMN_EVENTS + event] += (uint64_t)sign * thread->events[event];
    }
}

static void grow(struct mirror *mirror)
{
    const size_t size = 2 * mirror->size + PAGE_BYTES;
    lock_take(&context_memory_lock);
    mirror->tallies = must_have(pages_resize(mirror->tallies, mirror->size, size));
    mirror->size = size;
    lock_release(&context_memory_lock);
}

void mirror_enter(struct thread *thread, struct tally *tally)
{
    struct mirror *mirror = &core_of(thread)->mirror;
    if (mirror->depth == mirror->size / sizeof *mirror->tallies)
        grow(mirror);
    mirror->tallies[mirror->depth++] = tally;
    add_totals(thread, tally, -1);
}

void mirror_leave_to(struct thread *thread, size_t depth)
{
    struct mirror *mirror = &core_of(thread)->mirror;
    while (mirror->depth > depth)
        add_totals(thread, mirror->tallies[--mirror->depth], 1);
}

void mirror_update(struct thread *thread)
{
    struct frame *frame = thread->top + 1;
    while (frame > thread->frames && !(frame[-1].marks & FRAME_IS_MIRRORED))
        frame--;
    mirror_leave_to(thread, (size_t)(frame - thread->frames));
    for (; frame <= thread->top; frame++) {
        frame->marks |= FRAME_IS_MIRRORED;
        mirror_enter(thread, frame->tally);
    }
    core_of(thread)->mirror.top = thread->top;
}

void mirror_close(struct thread *thread)
{
    mirror_leave_to(thread, 0);
}

bool needs_more_than_mirror(const struct block *block)
{
    return block->module->splits_lines || (block->deferred && block->deferred->innermost);
}

/* Returns the innermost call's tally. */
static struct tally *count_in_open_calls(struct thread *thread, const struct open_call *call,
                                         unsigned event, uint64_t amount)
{
    const struct mirror *mirror = &core_of(thread)->mirror;
    if (!call)
        return mirror->tallies[mirror->depth - 1];
    struct tally *caller = count_in_open_calls(thread, call->outer, event, amount);
    struct tally *tally = context_child(thread, caller, call_key(call->edge));
    tally->amounts[COLUMN_EVENTS + event] += amount;
    return tally;
}

void mirror_count(struct thread *thread, const struct block *block, uint32_t slot, unsigned event,
                  uint64_t amount)
{
    add_to_counter(thread, slot, amount);
    thread->events[event] += amount;
    if (!needs_more_than_mirror(block))
        return;
    struct tally *tally = count_in_open_calls(
        thread, block->deferred ? block->deferred->innermost : NULL, event, amount);
    if (block->module->splits_lines)
        count_share(thread, tally, slot, amount);
}

void mirror_destroy(struct thread *thread)
{
    const struct mirror *mirror = &core_of(thread)->mirror;
    pages_free(mirror->tallies, mirror->size);
}
