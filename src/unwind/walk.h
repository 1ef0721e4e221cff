/* One pass over a stack, from the innermost frame outwards. unwind.c repeats a pass that got lost,
 * with a hint for the frame where it went astray. */
#pragma once

#include "unwind/cfi.h"
#include "unwind/processor.h"
#include "unwind/rule_cache.h"

struct unwinder {
    struct target_memory memory;
    struct cfi_machine cfi;
    struct symbolic_machine symbolic;
    struct rule_cache cache;
    struct cached_rule fresh;
    struct frame_entry entry;
    struct frame_survey survey;
};

/* What to do differently at one frame. */
struct walk_hint {
    size_t depth; /* 1 is the innermost frame; 0 is none */
    const struct unwind_rule *rule;
    uintptr_t frame_pointer; /* unless 0 */
};

struct walk_frame {
    size_t depth;
    struct code_position position;
    uintptr_t sp, eh_frame_hdr;
    enum rule_kind rule_kind;
    uint8_t cfa_base;
    bool lacks_register; /* `cfa_base` is not known */
};

struct walk {
    const struct unwind_registers *registers;
    struct unwind_stack *stack;
    struct walk_hint hint;

    struct walk_frame last;
    struct walk_frame first_guess; /* depth 0 if every rule was declared */
};

/* Fills in the stack, `last` and `first_guess`. */
enum unwind_verdict walk_stack(struct unwinder *unwinder, struct walk *walk);

/* These fill a stack from its innermost frame, and keep both ends of one that is too deep. */
void unwind_stack_add(struct unwind_stack *stack, struct unwind_frame frame);
void unwind_stack_close(struct unwind_stack *stack);
