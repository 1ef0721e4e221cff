#include "unwind/expression.h"

#include <dwarf.h>

enum {
    STACK_DEPTH = 16,
    MAX_OPERATIONS = 256
};

/* Any error fails `code`, which ends the evaluation. */
struct evaluation {
    struct byte_reader code;
    const uint8_t *start;
    struct target_memory *memory;
    const struct unwind_registers *registers;
    size_t depth;
    uint64_t stack[STACK_DEPTH];
};

static uint64_t give_up(struct evaluation *state)
{
    bytes_fail(&state->code);
    return 0;
}

static void push(struct evaluation *state, uint64_t value)
{
    if (state->depth < STACK_DEPTH)
        state->stack[state->depth++] = value;
    else
        give_up(state);
}

static uint64_t pop(struct evaluation *state)
{
    return state->depth ? state->stack[--state->depth] : give_up(state);
}

static uint64_t pick(struct evaluation *state, uint64_t index)
{
    return index < state->depth ? state->stack[state->depth - 1 - index] : give_up(state);
}

/* Moves the top entry down past `places` others. */
static void sink(struct evaluation *state, size_t places)
{
    uint64_t top = pick(state, 0);
    if (places >= state->depth) {
        give_up(state);
        return;
    }
    uint64_t *slot = &state->stack[state->depth - 1];
    for (; places; places--, slot--)
        slot[0] = slot[-1];
    *slot = top;
}

static uint64_t register_plus_offset(struct evaluation *state, uint64_t number)
{
    if (!unwind_register_is_known(state->registers, number))
        return give_up(state);
    return state->registers->value[number] + (uint64_t)bytes_signed(&state->code);
}

static uint64_t load(struct evaluation *state, uint64_t size)
{
    uint64_t value = 0;
    bool loaded =
        size <= sizeof value && target_read_stack(state->memory, pop(state), &value, size);
    return loaded ? value : give_up(state);
}

static void branch(struct evaluation *state, bool taken)
{
    int64_t distance = bytes_fixed_signed(&state->code, 2);
    if (!taken || state->code.failed)
        return;
    if (distance < state->start - state->code.next || distance > state->code.end - state->code.next)
        give_up(state);
    else
        state->code.next += distance;
}

static uint64_t binary_operation(struct evaluation *state, unsigned operation)
{
    uint64_t right = pop(state);
    uint64_t left = pop(state);
    switch (operation) {
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_div: /* The processor traps on the least value over -1. */
        if (right == UINT64_MAX)
            return -left;
        return right ? (uint64_t)((int64_t)left / (int64_t)right) : give_up(state);
    case DW_OP_mod:
        return right ? left % right : give_up(state);
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_shra:
        return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    case DW_OP_le:
        return (int64_t)left <= (int64_t)right;
    case DW_OP_gt:
        return (int64_t)left > (int64_t)right;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        return give_up(state);
    }
}

/* What an operation that ends in a push pushes. */
static uint64_t result_of(struct evaluation *state, unsigned operation)
{
    struct byte_reader *code = &state->code;
    switch (operation) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return operation - DW_OP_lit0;
    case DW_OP_const1u ... DW_OP_const8s: { /* pairs of unsigned and signed, by width */
        unsigned index = operation - DW_OP_const1u;
        size_t width = 1U << index / 2;
        return index % 2 ? (uint64_t)bytes_fixed_signed(code, width) : bytes_fixed(code, width);
    }
    case DW_OP_constu:
        return bytes_number(code);
    case DW_OP_consts:
        return (uint64_t)bytes_signed(code);
    case DW_OP_breg0 ... DW_OP_breg31:
        return register_plus_offset(state, operation - DW_OP_breg0);
    case DW_OP_bregx:
        return register_plus_offset(state, bytes_number(code));
    case DW_OP_dup:
        return pick(state, 0);
    case DW_OP_over:
        return pick(state, 1);
    case DW_OP_pick:
        return pick(state, bytes_fixed(code, 1));
    case DW_OP_deref:
        return load(state, sizeof(uintptr_t));
    case DW_OP_deref_size:
        return load(state, bytes_fixed(code, 1));
    case DW_OP_abs: {
        uint64_t value = pop(state);
        return (int64_t)value < 0 ? -value : value;
    }
    case DW_OP_neg:
        return -pop(state);
    case DW_OP_not:
        return ~pop(state);
    case DW_OP_plus_uconst:
        return pop(state) + bytes_number(code);
    default:
        return binary_operation(state, operation);
    }
}

static void execute(struct evaluation *state, unsigned operation)
{
    if (operation == DW_OP_drop)
        pop(state);
    else if (operation == DW_OP_swap)
        sink(state, 1);
    else if (operation == DW_OP_rot)
        sink(state, 2);
    else if (operation == DW_OP_skip || operation == DW_OP_bra)
        branch(state, operation == DW_OP_skip || pop(state) != 0);
    else if (operation != DW_OP_nop)
        push(state, result_of(state, operation));
}

bool expression_evaluate(struct byte_reader code, struct target_memory *memory,
                         const struct unwind_registers *registers, const uintptr_t *initial,
                         uintptr_t *result)
{
    struct evaluation state = {code, code.next, memory, registers, 0, {0}};
    if (initial)
        push(&state, *initial);
    for (int count = 0; bytes_left(&state.code); count++) {
        if (count == MAX_OPERATIONS)
            return false;
        execute(&state, (unsigned)bytes_fixed(&state.code, 1));
    }
    *result = pop(&state);
    return !state.code.failed;
}
