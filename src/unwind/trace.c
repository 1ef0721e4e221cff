#include "unwind/trace.h"

#include "unwind/rule.h"

void trace_begin(struct unwind_trace *trace)
{
    trace->is_broken = false;
    trace->count = 0;
    for (unsigned number = 0; number < UNWIND_REGISTER_COUNT; number++)
        trace->sources[number] = number == UNWIND_FP ? trace->first_frame_pointer : 0;
}

void trace_add_word(struct unwind_trace *trace, uintptr_t address, uintptr_t value)
{
    if (trace->count == TRACE_CAPACITY)
        trace->is_broken = true;
    else
        trace->words[trace->count++] = (struct traced_word){(const uintptr_t *)address, value};
}

static void use_register(struct unwind_trace *trace, const struct unwind_registers *registers,
                         unsigned number)
{
    if (trace->sources[number])
        trace_add_word(trace, trace->sources[number], registers->value[number]);
    trace->sources[number] = 0;
}

void trace_step(struct unwind_trace *trace, const struct unwind_rule *rule,
                const struct unwind_registers *callee, const struct unwind_registers *caller)
{
    if (rule->kind == RULE_SIGNAL ||
        (rule->cfa.kind != PLACE_VALUE && rule->cfa.kind != PLACE_AT)) {
        trace->is_broken = true;
        return;
    }
    uintptr_t cfa = caller->value[UNWIND_SP];
    use_register(trace, callee, rule->cfa.base);
    if (rule->cfa.kind == PLACE_AT)
        trace_add_word(trace, callee->value[rule->cfa.base] + rule->cfa.offset,
                       cfa - rule->cfa_addend);
    for (const struct place *place = rule->saved; place < rule->saved + rule->saved_count;
         place++) {
        uintptr_t base = place->base == PLACE_BASE_CFA ? cfa : callee->value[place->base];
        trace->sources[place->restores] = place->kind == PLACE_AT ? base + place->offset : 0;
    }
    trace->is_broken |= !trace->sources[UNWIND_PC];
    use_register(trace, caller, UNWIND_PC);
}
