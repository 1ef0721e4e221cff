/* The words of a stack that decided a walk: return addresses, and saved registers that led to a
 * frame. Another walk from the same place gives the same frames if it would find the same words. */
#pragma once

#include "unwind/unwind.h"

struct unwind_rule;

enum {
    TRACE_CAPACITY = 1024
};

struct traced_word {
    const uintptr_t *address;
    uintptr_t value;
};

struct unwind_trace {
    uintptr_t first_frame_pointer; /* Set this: where the walk's first frame pointer is stored. */
    bool is_broken;                /* The words do not suffice. */
    size_t count;
    uintptr_t sources[UNWIND_REGISTER_COUNT]; /* Where each was restored from, until it is used. */
    struct traced_word words[TRACE_CAPACITY]; /* Each one's address follows from those before. */
};

void trace_begin(struct unwind_trace *trace);

void trace_add_word(struct unwind_trace *trace, uintptr_t address, uintptr_t value);

/* `callee` holds the registers to which `rule` was applied, and `caller` the result. */
void trace_step(struct unwind_trace *trace, const struct unwind_rule *rule,
                const struct unwind_registers *callee, const struct unwind_registers *caller);
