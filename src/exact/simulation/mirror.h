/* Gives late events their inclusive costs.
 *
 * The mirror is the shadow stack as it was at the miss that is being counted. A frame enters it
 * with the first miss during its call, so a call without one costs nothing. FRAME_IS_MIRRORED says
 * that it has, or that a note in the queue will put it there. */
#pragma once

#include "exact/runtime/thread.h"

struct block;

/* A zeroed one is empty. */
struct mirror {
    struct tally **tallies;
    size_t depth;
    size_t size;             /* Of `tallies`, in bytes. */
    const struct frame *top; /* The thread's, at the newest miss. */
};

void mirror_enter(struct thread *thread, struct tally *tally);
void mirror_leave_to(struct thread *thread, size_t depth);

/* Makes it the thread's present stack. The queue must be empty. */
void mirror_update(struct thread *thread);

/* Before the thread's calls are paused. The queue must be empty. */
void mirror_close(struct thread *thread);

/* Whether the block's late events also go to calls that its trace has made, or to a line's share.
 */
bool needs_more_than_mirror(const struct block *block);

/* Adds to a late event's counter for the block, in the mirror's context. */
void mirror_count(struct thread *thread, const struct block *block, uint32_t slot, unsigned event,
                  uint64_t amount);

void mirror_destroy(struct thread *thread);
