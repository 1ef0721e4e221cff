#include "analysis/loops/values.h"

#include <string.h>

#include "support/array.h"

bool values_are_alike(const struct value *left, const struct value *right)
{
    return left->count == right->count &&
           memcmp(left->symbols, right->symbols, left->count * sizeof *left->symbols) == 0 &&
           memcmp(left->factors, right->factors, left->count * sizeof *left->factors) == 0;
}

static uint32_t add_value(struct pass *pass, struct value value)
{
    return array_append(pass->values, pass->value_count, value);
}

uint32_t add_symbol(struct pass *pass, struct symbol symbol)
{
    uint32_t id = array_append(pass->symbols, pass->symbol_count, symbol);
    return add_value(pass, (struct value){0, 1, {id}, {1}});
}

uint32_t add_result(struct pass *pass, enum action action, uint32_t left, uint32_t right)
{
    return add_symbol(pass, (struct symbol){SYMBOL_RESULT, action, .operands = {left, right},
                                            .operand_count = 2});
}

/* Sums wrap round, as the processor's do. */
static int64_t plus_times(int64_t left, int64_t right, int64_t factor)
{
    return (int64_t)((uint64_t)left + (uint64_t)right * (uint64_t)factor);
}

uint32_t add_multiple(struct pass *pass, uint32_t left_id, uint32_t right_id, int64_t factor)
{
    const struct value *left = &pass->values[left_id], *right = &pass->values[right_id];
    struct value sum = {.constant = plus_times(left->constant, right->constant, factor)};
    for (uint32_t first = 0, second = 0; first < left->count || second < right->count;) {
        uint32_t symbol = MIN(first < left->count ? left->symbols[first] : NO_ID,
                              second < right->count ? right->symbols[second] : NO_ID);
        int64_t total =
            first < left->count && left->symbols[first] == symbol ? left->factors[first++] : 0;
        if (second < right->count && right->symbols[second] == symbol)
            total = plus_times(total, right->factors[second++], factor);
        if (total == 0)
            continue;
        /* Like a product, it then changes regularly if only one side does. */
        if (sum.count == PART_LIMIT)
            return add_result(pass, ACTION_MULTIPLY, left_id, right_id);
        sum.symbols[sum.count] = symbol;
        sum.factors[sum.count++] = total;
    }
    return add_value(pass, sum);
}

uint32_t add_constant(struct pass *pass, int64_t constant)
{
    return add_value(pass, (struct value){.constant = constant});
}
