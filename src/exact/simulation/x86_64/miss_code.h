/* The routines to which failed checks go. They are a first level of cache_model.h, generated for
 * the chosen geometry, and several times faster than a call into the engine. */
#pragma once

#include "exact/simulation/state.h"

/* What a check borrows. */
struct check_registers {
    enum gpr value; /* An address, and then its distance from the line at `place`. */
    enum gpr place;
    enum gpr clock; /* The stamp to store. */
};

/* Emits it if the code cache has none. It expects the failed struct line_check in `clock`, notes
 * any miss in the queue, and resumes with the right place and clock. It keeps the other registers.
 */
const uint8_t *miss_routine(enum access_kind kind, struct check_registers registers);

/* The tool's `flushing` hook. */
void forget_miss_routines(void);

/* The rest is shared with the inline checks. */

/* Of the struct resident_line whose place is in a register. */
static inline struct operand line_field(enum gpr place, size_t offset)
{
    struct operand operand = in_thread(offset);
    operand.base = place;
    return operand;
}

#define LINE_FIELD(place, member) line_field(place, offsetof(struct resident_line, member))
#define DIRTY_MARK(place) line_field(place, CORE_OFFSET(caches.is_dirty))

/* Returns the hint of `address`, for which it changes `index`. */
struct operand emit_hint_of(struct emitter *to, enum cache_level level, enum gpr index,
                            enum gpr address);

/* For the line whose place is in a register. */
void emit_stamp(struct emitter *to, enum access_kind access_kind, enum gpr line, enum gpr stamp);
