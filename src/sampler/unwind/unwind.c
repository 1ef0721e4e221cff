/* A walk, and the second tries for one that got lost. A try counts only if it reaches the root. */
#include "sampler/unwind/walk.h"

enum {
    MAX_SEARCH_BYTES = 4 << 20,
    MAX_SEARCH_WALKS = 16
};

size_t unwinder_size(void)
{
    return sizeof(struct unwinder);
}

static bool reaches_root_with(struct unwinder *unwinder, struct walk *walk, struct walk_hint hint)
{
    walk->hint = hint;
    return walk_stack(unwinder, walk) == UNWIND_ROOT;
}

/* Old return addresses litter a stack, so one counts only if its call can have led to `function`.
 * Where the prologue predicts one, any call will do: its callee may have jumped here. An indirect
 * call proves nothing, so it will not do once the true one may have been passed over. */
static bool may_return_from(struct target_memory *memory, uintptr_t address, uintptr_t function,
                            bool predicted, bool *passed_a_call)
{
    const struct unwind_target *target = memory->target;
    struct unwind_module module;
    uintptr_t callee;
    if (!target->find_module(target->context, address - 1, &module))
        return false;
    enum call_kind call = call_before(memory, address, &callee);
    if (call == CALL_NONE)
        return predicted && is_signal_return(memory, address);
    if (predicted || (call == CALL_DIRECT ? leads_to(memory, callee, function) : !*passed_a_call))
        return true;
    *passed_a_call = true;
    return false;
}

/* The frame pointer is where the prologue says, or further up if the function has since allocated
 * or aligned. */
static bool search_frame_pointer(struct unwinder *unwinder, struct walk *walk,
                                 const struct walk_frame *frame)
{
    struct target_memory *memory = &unwinder->memory;
    uintptr_t pc = frame->position.pc - !frame->position.interrupted;
    if (!eh_frame_find(memory, frame->eh_frame_hdr, pc, &unwinder->entry))
        return false;
    uintptr_t function = unwinder->entry.start;
    uintptr_t lowest =
        frame->sp + least_frame_size(&unwinder->symbolic, memory, function, frame->position.pc);

    unsigned walks = 0;
    bool passed_a_call = false;
    for (size_t offset = 0; offset < MAX_SEARCH_BYTES && walks < MAX_SEARCH_WALKS;
         offset += sizeof(uintptr_t)) {
        struct walk_hint hint = {.depth = frame->depth, .frame_pointer = lowest + offset};
        uintptr_t word;
        if (!target_read_word(memory, lowest + offset + RETURN_ADDRESS_ABOVE_FRAME_POINTER, &word))
            return false;
        if (!may_return_from(memory, word, function, offset == 0, &passed_a_call))
            continue;
        if (reaches_root_with(unwinder, walk, hint))
            return true;
        walks++;
    }
    return false;
}

/* Handwritten assembly may have unwind data that ignores its pushes, or no return to be found.
 * And an epilogue may do without the register that the unwind data needs. */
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
    return at.interrupted && !frame->lacks_register && reaches_root_with(unwinder, walk, hint);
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
    if (try_other_rules(unwinder, &walk, &last_certain) ||
        (last.lacks_register && last.cfa_base == UNWIND_FP &&
         search_frame_pointer(unwinder, &walk, &last)))
        return UNWIND_ROOT;

    static const struct unwind_rule stop = {.kind = RULE_UNKNOWN};
    reaches_root_with(unwinder, &walk, (struct walk_hint){last_certain.depth, &stop, 0});
    return UNWIND_LOST;
}
