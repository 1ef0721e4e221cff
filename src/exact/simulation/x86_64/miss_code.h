/* The routine to which a failed check goes. It is the common case of a first level in
 * cache_model.h, generated for the chosen geometry, and several times faster than a call into the
 * engine. It notes its misses in the queue, and leaves the rare cases to finish_run. It keeps all
 * registers, changes the flags, and goes on at the run's `resume`. */
#pragma once

#include "exact/simulation/state.h"

/* Emits it if the code cache has none. It expects the core's pending `run` and `address`. */
const uint8_t *miss_routine(enum cache_level level);

/* The tool's `flushing` hook. */
void forget_miss_routines(void);

/* The rest is shared with the inline checks. */

/* An element of an array in the thread. */
static inline struct operand thread_element(size_t offset, enum gpr index, unsigned scale_shift)
{
    struct operand operand = in_thread(offset);
    operand.index = index;
    operand.scale_shift = scale_shift;
    return operand;
}

#define LINE_FIELD(level, entry, member, place)                                                    \
    thread_element(CORE_OFFSET(caches[level].lines[entry].member), place,                          \
                   (place) == NO_REGISTER ? 0 : 3)
#define DIRTY_BIT(entry, place)                                                                    \
    thread_element(CORE_OFFSET(caches[CACHE_D1].is_dirty[(entry)*WORDS_PER_ENTRY]), place, 0)

/* place_of, but counted from FIRST_ENTRY. */
void emit_place(struct emitter *to, enum cache_level level, enum gpr place, enum gpr address);
