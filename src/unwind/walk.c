#include "unwind/walk.h"

#include "unwind/trace.h"

/* A caller's frame lies above its callee's, except where stacks were switched. */
enum {
    MAX_STACK_SWITCHES = 16
};

/* In a function that realigns its stack, GCC goes on saying that registers are saved relative to
 * the frame pointer after the epilogue has restored that. */
static bool may_be_outdated(const struct unwind_rule *rule)
{
    for (unsigned i = 0; i < rule->saved_count; i++)
        if (rule->saved[i].base == UNWIND_FP && rule->cfa.base != UNWIND_FP)
            return true;
    return false;
}

static bool find_declared_rule(struct unwinder *unwinder, const struct unwind_module *module,
                               struct cached_rule *found)
{
    /* A call may be the last instruction of its function. */
    uintptr_t pc = found->first.pc - !found->first.interrupted;
    if (!eh_frame_find(&unwinder->memory, module, pc, &unwinder->entry) ||
        !cfi_find_rule(&unwinder->cfi, &unwinder->entry, module->eh_frame_hdr, pc, &found->rule))
        return false;
    if (found->first.interrupted && may_be_outdated(&found->rule)) {
        struct unwind_rule inferred;
        if (infer_rule(&unwinder->symbolic, &unwinder->memory, pc, true, &inferred) &&
            inferred.cfa.base == found->rule.cfa.base)
            found->rule = inferred;
    } else if (found->first.interrupted) {
        found->first.pc = unwinder->cfi.start;
        found->length = (uint32_t)(unwinder->cfi.end - unwinder->cfi.start);
    }
    return true;
}

static void derive_rule(struct unwinder *unwinder, const struct unwind_module *module,
                        struct code_position position, struct cached_rule *found)
{
    struct target_memory *memory = &unwinder->memory;
    struct unwind_rule *rule = &found->rule;
    uintptr_t pc = position.pc;
    *found = (struct cached_rule){.first = position, .length = 1};

    if (is_signal_return(memory, pc))
        *rule = (struct unwind_rule){.kind = RULE_SIGNAL, .never_called = true};
    else if (!position.interrupted && !follows_call(memory, pc))
        *rule = (struct unwind_rule){.kind = is_coroutine_return(memory, pc) ? RULE_ROOT
                                                                             : RULE_NOT_CALLER,
                                     .never_called = true};
    else if (find_declared_rule(unwinder, module, found))
        return;
    else if (is_linker_start(memory, module->entry, pc))
        rule->kind = RULE_ROOT;
    else if (!infer_rule(&unwinder->symbolic, memory, pc, position.interrupted, rule))
        rule->kind = RULE_UNKNOWN;
}

static const struct unwind_rule *
find_rule(struct unwinder *unwinder, const struct unwind_module *module, struct code_position at)
{
    const struct unwind_rule *rule = rule_cache_find(&unwinder->cache, at);
    if (rule)
        return rule;
    derive_rule(unwinder, module, at, &unwinder->fresh);
    /* Generated code may change at any time. */
    if (at.module != UNWIND_NO_MODULE)
        rule_cache_add(&unwinder->cache, at, &unwinder->fresh);
    return &unwinder->fresh.rule;
}

static void enter_module(const struct unwind_target *target, uintptr_t pc,
                         struct unwind_module *module)
{
    if ((pc < module->start || pc >= module->end) &&
        !target->find_module(target->context, pc, module))
        *module = (struct unwind_module){.id = UNWIND_NO_MODULE};
}

enum chain_link unwind_judge_link(struct unwinder *unwinder, const struct unwind_target *target,
                                  uintptr_t pc, bool is_caller)
{
    struct unwind_module module = {0};
    target_memory_open(&unwinder->memory, target);
    enter_module(target, pc - is_caller, &module);
    if (!module.eh_frame_hdr)
        return LINK_FOLLOWED;
    const struct unwind_rule *rule =
        find_rule(unwinder, &module, (struct code_position){pc, module.id, !is_caller});
    if (rule->kind == RULE_NOT_CALLER || rule->kind == RULE_ROOT)
        return rule->kind == RULE_ROOT ? LINK_ROOT : LINK_FALSE;
    bool has_none =
        rule->kind == RULE_DECLARED && rule->cfa.kind == PLACE_VALUE && rule->cfa.base != UNWIND_FP;
    return has_none || rule->kind == RULE_SIGNAL ? LINK_PASSED : LINK_FOLLOWED;
}

bool unwind_starts_thread(struct unwinder *unwinder, const struct unwind_target *target,
                          uintptr_t return_address)
{
    struct unwind_module module = {0};
    struct frame_entry *entry = &unwinder->entry;
    target_memory_open(&unwinder->memory, target);
    enter_module(target, return_address - 1, &module);
    return eh_frame_find(&unwinder->memory, &module, return_address - 1, entry) &&
           is_thread_starter(&unwinder->memory, entry->start, entry->end, return_address);
}

/* Once the stack is full, its outer half is a ring, which unwind_stack_close puts in order. */
void unwind_stack_add(struct unwind_stack *stack, struct unwind_frame frame)
{
    size_t half = stack->capacity / 2;
    if (stack->count < stack->capacity)
        stack->frames[stack->count++] = frame;
    else
        stack->frames[half + stack->omitted++ % (stack->capacity - half)] = frame;
}

static void reverse(struct unwind_frame *first, struct unwind_frame *end)
{
    for (; end - first > 1; first++) {
        struct unwind_frame frame = *first;
        *first = *--end;
        *end = frame;
    }
}

void unwind_stack_close(struct unwind_stack *stack)
{
    if (!stack->omitted)
        return;
    struct unwind_frame *ring = stack->frames + stack->capacity / 2;
    struct unwind_frame *end = stack->frames + stack->capacity;
    struct unwind_frame *oldest = ring + stack->omitted % (size_t)(end - ring);
    reverse(ring, oldest);
    reverse(oldest, end);
    reverse(ring, end);
}

static bool step_to_caller(struct unwinder *unwinder, const struct unwind_rule *rule,
                           struct walk_frame *frame, struct unwind_registers *registers)
{
    if (rule->kind == RULE_SIGNAL)
        return restore_interrupted(&unwinder->memory, registers);
    if (rule->kind == RULE_UNKNOWN)
        return false;
    if (unwind_rule_apply(rule, &unwinder->memory, frame->eh_frame_hdr, registers))
        return true;
    frame->lacks_register = !unwind_register_is_known(registers, rule->cfa.base);
    return false;
}

static bool traced_step(struct unwinder *unwinder, const struct unwind_rule *rule,
                        struct walk *walk, struct unwind_registers *registers)
{
    if (!walk->stack->trace)
        return step_to_caller(unwinder, rule, &walk->last, registers);
    struct unwind_registers callee = *registers;
    if (!step_to_caller(unwinder, rule, &walk->last, registers))
        return false;
    trace_step(walk->stack->trace, rule, &callee, registers);
    return true;
}

static enum unwind_verdict walk_frames(struct unwinder *unwinder, struct walk *walk)
{
    struct unwind_registers registers = *walk->registers;
    struct unwind_module module = {0};
    bool interrupted = !registers.is_caller;
    unsigned stack_switches = 0;

    for (size_t depth = 1; depth <= UNWIND_MAX_DEPTH; depth++) {
        uintptr_t pc = registers.value[UNWIND_PC];
        uintptr_t sp = registers.value[UNWIND_SP];
        enter_module(unwinder->memory.target, pc - !interrupted, &module);
        struct code_position position = {pc, module.id, interrupted};
        const struct unwind_rule *rule = find_rule(unwinder, &module, position);
        if (rule->kind == RULE_NOT_CALLER)
            return UNWIND_LOST;

        uintptr_t address = pc - (!interrupted && !rule->never_called) - module.bias;
        unwind_stack_add(walk->stack, (struct unwind_frame){address, module.id, interrupted, sp});
        if (depth == walk->hint.depth && walk->hint.rule)
            rule = walk->hint.rule;
        if (depth == walk->hint.depth && walk->hint.frame_pointer) {
            registers.value[UNWIND_FP] = walk->hint.frame_pointer;
            registers.known |= 1U << UNWIND_FP;
        }
        walk->last = (struct walk_frame){depth,      position,       sp,   module.eh_frame_hdr,
                                         rule->kind, rule->cfa.base, false};
        if (rule->kind == RULE_INFERRED && !walk->first_guess.depth)
            walk->first_guess = walk->last;

        if (rule->kind == RULE_ROOT)
            return UNWIND_ROOT;
        if (!traced_step(unwinder, rule, walk, &registers) ||
            (registers.value[UNWIND_SP] <= sp && ++stack_switches > MAX_STACK_SWITCHES))
            return UNWIND_LOST;
        interrupted = rule->kind == RULE_SIGNAL;
    }
    return UNWIND_TOO_DEEP;
}

enum unwind_verdict walk_stack(struct unwinder *unwinder, struct walk *walk)
{
    walk->stack->count = walk->stack->omitted = 0;
    walk->first_guess = walk->last = (struct walk_frame){0};
    if (walk->stack->trace)
        trace_begin(walk->stack->trace);
    enum unwind_verdict verdict = walk_frames(unwinder, walk);
    unwind_stack_close(walk->stack);
    return verdict;
}
