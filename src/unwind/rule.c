#include "unwind/rule.h"

#include "unwind/expression.h"

struct callee {
    struct target_memory *memory;
    const struct unwind_registers *registers;
    uintptr_t eh_frame_hdr;
    const uintptr_t *cfa; /* NULL while it is being computed */
};

static bool run_expression(const struct callee *callee, struct place place, uintptr_t *value)
{
    uint8_t code[UINT8_MAX];
    return target_read(callee->memory, callee->eh_frame_hdr + place.offset, code, place.length) &&
           expression_evaluate(bytes_reader(code, place.length), callee->memory, callee->registers,
                               callee->cfa, value);
}

static inline bool fetch(const struct callee *callee, struct place place, uintptr_t *value)
{
    if (place.kind == PLACE_AT || place.kind == PLACE_VALUE) {
        if (place.base == PLACE_BASE_CFA && callee->cfa)
            *value = *callee->cfa + place.offset;
        else if (unwind_register_is_known(callee->registers, place.base))
            *value = callee->registers->value[place.base] + place.offset;
        else
            return false;
        return place.kind == PLACE_VALUE || target_read_word(callee->memory, *value, value);
    }
    if (place.kind == PLACE_EXPRESSION_VALUE)
        return run_expression(callee, place, value);
    return place.kind == PLACE_EXPRESSION_AT && run_expression(callee, place, value) &&
           target_read_word(callee->memory, *value, value);
}

/* Unwind data go on naming a register's slot after an epilogue has popped it. A copy of the stack
 * starts above that slot, but the register has its value back. */
static bool was_popped(const struct callee *callee, struct place place)
{
    return place.kind == PLACE_AT && place.base == PLACE_BASE_CFA && callee->memory->target->copy &&
           *callee->cfa + place.offset < callee->memory->target->direct_start;
}

bool unwind_rule_apply(const struct unwind_rule *rule, struct target_memory *memory,
                       uintptr_t eh_frame_hdr, struct unwind_registers *registers)
{
    struct callee callee = {memory, registers, eh_frame_hdr, NULL};
    uintptr_t cfa;
    if (!fetch(&callee, rule->cfa, &cfa))
        return false;
    cfa += rule->cfa_addend;
    callee.cfa = &cfa;

    unsigned count = rule->saved_count;
    uintptr_t values[UNWIND_RESTORED_COUNT];
    uint32_t known = (registers->known & UNWIND_RESTORED & ~(1U << UNWIND_PC)) | 1U << UNWIND_SP;
    for (unsigned i = 0; i < count; i++) {
        uint32_t bit = 1U << rule->saved[i].restores;
        values[i] = registers->value[rule->saved[i].restores];
        if (!was_popped(&callee, rule->saved[i]))
            known = fetch(&callee, rule->saved[i], &values[i]) ? known | bit : known & ~bit;
    }
    if (!(known >> UNWIND_PC & 1) || !(known >> UNWIND_SP & 1))
        return false;

    registers->known = known;
    registers->value[UNWIND_SP] = cfa;
    for (unsigned i = 0; i < count; i++)
        registers->value[rule->saved[i].restores] = values[i];
    return true;
}
