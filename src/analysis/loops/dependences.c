#include "analysis/loops/dependences.h"

#include <glib.h>

#include <stdlib.h>

#include "analysis/loops/changes.h"

enum {
    FARTHEST_RECURRENCE = 4, /* In passes. A vector's lanes are independent beyond that. */
    TRANSFER_LIMIT = 256,
};

/* What has happened to a carried value on its way into another. */
enum trace {
    REACHED = 1 << 0,
    SUMMED = 1 << 1,
    MULTIPLIED = 1 << 2,
    COMPARED = 1 << 3,
    COUNTED = 1 << 4,
    ALTERED = 1 << 5, /* In a way that no reduction has. */
    CALLED = 1 << 6,
    SCALAR = 1 << 7,
};

static unsigned trace_of(const struct pass *pass, const uint8_t *traces, uint32_t id)
{
    const struct value *value = &pass->values[id];
    unsigned trace = 0;
    for (uint32_t part = 0; part < value->count; part++) {
        unsigned next = traces[value->symbols[part]];
        trace |= next | (next && (trace || value->factors[part] != 1) ? ALTERED : 0);
    }
    return trace && value_symbol(value) == NO_ID ? trace | COUNTED : trace;
}

static unsigned trace_through(const struct symbol *symbol, uint32_t operand)
{
    switch (symbol->kind == SYMBOL_RESULT ? symbol->action : ACTION_OTHER) {
    case ACTION_FLOAT_ADD:
        return SUMMED;
    case ACTION_FLOAT_SUBTRACT:
    case ACTION_FLOAT_MULTIPLY_ADD:
        return operand == 0 ? SUMMED : ALTERED;
    case ACTION_FLOAT_MULTIPLY:
        return MULTIPLIED;
    case ACTION_FLOAT_EXTREME:
        return COMPARED;
    case ACTION_SELECT:
        return operand < 2 ? 0 : COMPARED;
    case ACTION_CALL:
        return ALTERED | CALLED;
    default:
        return ALTERED;
    }
}

/* Fills in `traces`, by symbol. Returns whether anything but a joining of paths reads `source`. */
static bool spread(const struct pass *pass, uint32_t source, uint8_t *traces)
{
    bool is_used = false;
    for (uint32_t id = 0; id < pass->symbol_count; id++) {
        const struct symbol *symbol = &pass->symbols[id];
        unsigned trace = id == source ? REACHED : 0;
        for (uint32_t index = 0; id > source && index < symbol->operand_count; index++) {
            unsigned next = trace_of(pass, traces, symbol->operands[index]);
            bool is_select = symbol->action == ACTION_SELECT;
            /* The test that chooses an extreme does not alter it. */
            if (next)
                trace |= (is_select && index >= 2 ? REACHED : next) | trace_through(symbol, index) |
                         (symbol->is_scalar ? SCALAR : 0) | (trace && !is_select ? ALTERED : 0);
        }
        is_used |= trace > REACHED;
        traces[id] = (uint8_t)trace;
    }
    return is_used;
}

static bool reaches_an_array(const struct pass *pass, const uint8_t *traces)
{
    for (uint32_t id = 0; id < pass->transfer_count; id++) {
        const struct transfer *transfer = &pass->transfers[id];
        if (trace_of(pass, traces, transfer->address) ||
            (transfer->is_store && trace_of(pass, traces, transfer->datum) &&
             change_of(pass, transfer->address).kind != CHANGE_NONE))
            return true;
    }
    return false;
}

static void classify(const struct pass *pass, const uint8_t *traces, uint32_t end,
                     struct dependences *found)
{
    unsigned trace = trace_of(pass, traces, end), uses = trace & ~(REACHED | SCALAR);
    bool is_reduction = !reaches_an_array(pass, traces);
    if (is_reduction && (uses == SUMMED || uses == MULTIPLIED)) {
        found->sums++;
        found->products += uses == MULTIPLIED;
        found->has_scalar_sum |= (trace & SCALAR) != 0;
    } else if (is_reduction && (uses == COMPARED || uses == 0)) {
        found->extremes++;
    } else if (is_reduction && uses == COUNTED) {
        found->counts++;
    } else {
        found->recurrences++;
        found->recurs_through_call |= (trace & CALLED) != 0;
    }
}

/* A value may come round by way of a second cell, as the terms of a series do. */
static bool comes_back_later(const struct pass *pass, const struct cell *cell,
                             const uint8_t *traces)
{
    uint32_t copied = value_symbol(&pass->values[cell->end]);
    for (const struct cell *other = pass->cells; other < pass->cells + pass->cell_count; other++) {
        if (other != cell && other->symbol == copied)
            return trace_of(pass, traces, other->end) != 0;
    }
    return false;
}

static void find_in_cells(const struct pass *pass, uint8_t *traces, struct dependences *found)
{
    bool is_collapsed = false;
    for (uint32_t id = 0; id < pass->cell_count; id++)
        is_collapsed |= is_wrapping_counter(pass, &pass->cells[id]);
    for (uint32_t id = 0; id < pass->cell_count; id++) {
        const struct cell *cell = &pass->cells[id];
        if (id == FLAGS_REGISTER || id == STACK_REGISTER ||
            is_regular(pass->symbols[cell->symbol].change))
            continue;
        bool is_used = spread(pass, cell->symbol, traces);
        unsigned trace = trace_of(pass, traces, cell->end);
        /* The indices of collapsed loops count now and then. */
        if (is_collapsed && !(trace & (SCALAR | CALLED)))
            continue;
        if (trace > REACHED || (trace && is_used))
            classify(pass, traces, cell->end, found);
        else if (!trace && comes_back_later(pass, cell, traces))
            found->recurrences++;
    }
}

/* Whether `load` reads what `store` wrote one of the last few passes. */
static bool reads_back(const struct pass *pass, const struct transfer *load,
                       const struct transfer *store)
{
    const struct value *from = &pass->values[load->address], *to = &pass->values[store->address];
    struct change stride = change_of(pass, load->address);
    if (load->is_store || !store->is_store || !values_are_alike(from, to))
        return false;
    int64_t gap = (int64_t)((uint64_t)to->constant - (uint64_t)from->constant);
    if (stride.kind == CHANGE_NONE)
        return gap == 0 && load < store;
    for (int64_t passes = 1; stride.kind == CHANGE_CONSTANT && passes <= FARTHEST_RECURRENCE;
         passes++) {
        if ((uint64_t)gap == (uint64_t)passes * (uint64_t)stride.amount)
            return true;
    }
    return false;
}

static void find_in_arrays(const struct pass *pass, uint8_t *traces, struct dependences *found)
{
    const struct transfer *end = pass->transfers + MIN(pass->transfer_count, TRANSFER_LIMIT);
    for (const struct transfer *load = pass->transfers; load < end; load++) {
        for (const struct transfer *store = pass->transfers; store < end; store++) {
            if (!reads_back(pass, load, store))
                continue;
            spread(pass, load->datum, traces);
            if (trace_of(pass, traces, store->datum))
                classify(pass, traces, store->datum, found);
        }
    }
}

struct dependences find_dependences(const struct pass *pass)
{
    struct dependences found = {0};
    g_autofree uint8_t *traces = g_malloc0(pass->symbol_count);
    find_in_cells(pass, traces, &found);
    find_in_arrays(pass, traces, &found);
    return found;
}
