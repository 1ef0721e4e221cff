/* A walk, and the second tries for one that got lost. A try counts only if it reaches the root. */
#include "unwind/walk.h"

size_t unwinder_size(void)
{
    return sizeof(struct unwinder);
}

void unwinder_deinit(struct unwinder *unwinder)
{
    rule_cache_deinit(&unwinder->cache);
}

static bool reaches_root_with(struct unwinder *unwinder, struct walk *walk, struct walk_hint hint)
{
    walk->hint = hint;
    return walk_stack(unwinder, walk) == UNWIND_ROOT;
}

/* The code tells where the frame pointer is, or which few places a realignment leaves for it. Old
 * return addresses litter a stack, and whole chains of them reach the root, so nothing is searched
 * for, and there must be one such place only. */
static bool recover_frame_pointer(struct unwinder *unwinder, struct walk *walk,
                                  const struct walk_frame *frame)
{
    struct target_memory *memory = &unwinder->memory;
    struct frame_entry *entry = &unwinder->entry;
    struct code_position at = frame->position;
    struct unwind_module module = {.id = at.module, .eh_frame_hdr = frame->eh_frame_hdr};
    struct frame_size size;
    if (frame->cfa_base != UNWIND_FP ||
        !eh_frame_find(memory, &module, at.pc - !at.interrupted, entry) ||
        !find_frame_size(&unwinder->survey, &unwinder->symbolic, memory,
                         (struct code_range){entry->start, entry->end}, at.pc, &size))
        return false;

    struct walk_hint hint = {frame->depth, NULL, frame->sp + size.least};
    if (size.slack == 0)
        return reaches_root_with(unwinder, walk, hint);
    struct walk_hint found = {0};
    for (; size.slack >= 0; size.slack -= sizeof(uintptr_t)) {
        if (reaches_root_with(unwinder, walk, hint)) {
            if (found.depth)
                return false;
            found = hint;
        }
        hint.frame_pointer += sizeof(uintptr_t);
    }
    return found.depth && reaches_root_with(unwinder, walk, found);
}

/* Handwritten assembly may have unwind data that ignores its pushes, or no return to be found. */
static bool try_other_rules(struct unwinder *unwinder, struct walk *walk,
                            const struct walk_frame *frame)
{
    struct code_position at = frame->position;
    struct unwind_rule rule;
    struct walk_hint hint = {.depth = frame->depth, .rule = &rule};
    if (frame->rule_kind == RULE_DECLARED &&
        infer_rule(&unwinder->symbolic, &unwinder->memory, at.pc, at.interrupted, &rule) &&
        reaches_root_with(unwinder, walk, hint))
        return true;
    rule_at_function_entry(&rule);
    return at.interrupted && reaches_root_with(unwinder, walk, hint);
}

enum unwind_verdict unwind(struct unwinder *unwinder, const struct unwind_target *target,
                           const struct unwind_registers *registers, struct unwind_stack *stack)
{
    target_memory_open(&unwinder->memory, target);
    struct walk walk = {.registers = registers, .stack = stack};
    enum unwind_verdict verdict = walk_stack(unwinder, &walk);
    if (verdict != UNWIND_LOST || stack->count == 0)
        return verdict;

    struct walk_frame last = walk.last;
    struct walk_frame last_certain = walk.first_guess.depth ? walk.first_guess : last;
    bool is_cut = unwinder->memory.has_passed_copy;
    if (is_cut && !walk.first_guess.depth)
        return UNWIND_CUT;
    if ((last.lacks_register && recover_frame_pointer(unwinder, &walk, &last)) ||
        (!last_certain.lacks_register && try_other_rules(unwinder, &walk, &last_certain)))
        return UNWIND_ROOT;

    static const struct unwind_rule stop = {.kind = RULE_UNKNOWN};
    reaches_root_with(unwinder, &walk, (struct walk_hint){last_certain.depth, &stop, 0});
    return is_cut ? UNWIND_CUT : UNWIND_LOST;
}
