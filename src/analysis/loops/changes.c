#include "analysis/loops/changes.h"

#include <glib.h>

enum {
    ROUNDS = 6, /* Each finds the cells that follow those of the round before. */
    CHOICE_DEPTH = 6,
};

/* Of the sum without `skipped`. */
static struct change change_of_sum(const struct pass *pass, const struct value *value,
                                   uint32_t skipped)
{
    struct change sum = {CHANGE_NONE, 0};
    for (uint32_t part = 0; part < value->count; part++) {
        if (value->symbols[part] == skipped)
            continue;
        struct change change = pass->symbols[value->symbols[part]].change;
        sum.kind = MAX(sum.kind, change.kind);
        sum.amount = (int64_t)((uint64_t)sum.amount +
                               (uint64_t)change.amount * (uint64_t)value->factors[part]);
    }
    if (sum.kind != CHANGE_CONSTANT)
        return (struct change){sum.kind, 0};
    return sum.amount == 0 ? (struct change){CHANGE_NONE, 0} : sum;
}

struct change change_of(const struct pass *pass, uint32_t value)
{
    return change_of_sum(pass, &pass->values[value], NO_ID);
}

static int64_t factor_of(const struct value *value, uint32_t symbol)
{
    for (uint32_t part = 0; part < value->count; part++) {
        if (value->symbols[part] == symbol)
            return value->factors[part];
    }
    return 0;
}

static struct change change_of_cell(const struct pass *pass, const struct cell *cell)
{
    const struct value *end = &pass->values[cell->end];
    struct change rest = change_of_sum(pass, end, cell->symbol);
    int64_t factor = factor_of(end, cell->symbol);
    if (factor == 0)
        return rest;
    if (factor != 1 || rest.kind != CHANGE_NONE)
        return (struct change){MAX(rest.kind, CHANGE_IRREGULAR), 0};
    if (end->count > 1)
        return (struct change){CHANGE_RUN_TIME, 0};
    return (struct change){end->constant ? CHANGE_CONSTANT : CHANGE_NONE, end->constant};
}

static enum change_kind change_of_result(const struct pass *pass, const struct symbol *symbol)
{
    enum change_kind wildest = CHANGE_NONE;
    unsigned changing = 0;
    /* The third operand of a choice only says which. */
    uint32_t count =
        symbol->action == ACTION_SELECT ? MIN(symbol->operand_count, 2) : symbol->operand_count;
    for (uint32_t index = 0; index < count; index++) {
        enum change_kind kind = change_of(pass, symbol->operands[index]).kind;
        wildest = MAX(wildest, kind);
        changing += kind != CHANGE_NONE;
    }
    /* After a call on a rare path, compilers load their constants again. */
    if (symbol->may_keep && change_of(pass, symbol->operands[1]).kind == CHANGE_NONE &&
        (changing == 0 ||
         pass->symbols[value_symbol(&pass->values[symbol->operands[0]])].kind == SYMBOL_START))
        return CHANGE_NONE;
    if (symbol->kind == SYMBOL_LOAD)
        return changing ? CHANGE_BY_DATA : CHANGE_NONE;
    if (symbol->action == ACTION_MULTIPLY && changing == 1)
        return MAX(wildest, CHANGE_RUN_TIME);
    bool is_unknown = symbol->action == ACTION_SELECT || symbol->operand_count == 0;
    return changing || is_unknown ? MAX(wildest, CHANGE_IRREGULAR) : CHANGE_NONE;
}

void find_changes(struct pass *pass)
{
    for (uint32_t id = 0; id < pass->symbol_count; id++)
        pass->symbols[id].change.kind = CHANGE_IRREGULAR;
    for (int round = 0; round < ROUNDS; round++) {
        for (const struct cell *cell = pass->cells; cell < pass->cells + pass->cell_count; cell++)
            pass->symbols[cell->symbol].change = change_of_cell(pass, cell);
        for (uint32_t id = 0; id < pass->symbol_count; id++) {
            if (pass->symbols[id].kind != SYMBOL_START)
                pass->symbols[id].change.kind = change_of_result(pass, &pass->symbols[id]);
        }
    }
}

bool is_induction(const struct pass *pass, const struct cell *cell)
{
    struct change change = pass->symbols[cell->symbol].change;
    return change.kind != CHANGE_NONE && is_regular(change) &&
           factor_of(&pass->values[cell->end], cell->symbol) == 1;
}

enum outcome {
    COUNTS = 1 << 0,
    RESTARTS = 1 << 1,
    DOES_OTHER = 1 << 2,
};

static unsigned outcomes_of(const struct pass *pass, const struct cell *cell, uint32_t id,
                            int depth)
{
    const struct value *value = &pass->values[id];
    uint32_t symbol = value_symbol(value);
    if (symbol != NO_ID && pass->symbols[symbol].action == ACTION_SELECT && depth < CHOICE_DEPTH)
        return outcomes_of(pass, cell, pass->symbols[symbol].operands[0], depth + 1) |
               outcomes_of(pass, cell, pass->symbols[symbol].operands[1], depth + 1);
    if (value->count == 1 && factor_of(value, cell->symbol) == 1 && value->constant != 0)
        return COUNTS;
    return change_of(pass, id).kind == CHANGE_NONE ? RESTARTS : DOES_OTHER;
}

bool is_wrapping_counter(const struct pass *pass, const struct cell *cell)
{
    return outcomes_of(pass, cell, cell->end, 0) == (COUNTS | RESTARTS);
}
