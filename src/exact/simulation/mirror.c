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

void mirror_destroy(struct thread *thread)
{
    const struct mirror *mirror = &core_of(thread)->mirror;
    pages_free(mirror->tallies, mirror->size);
}
