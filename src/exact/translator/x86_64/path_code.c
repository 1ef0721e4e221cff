#include "exact/translator/x86_64/path_code.h"

#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/x86_64/context_code.h"
#include "exact/translator/x86_64/loans.h"

enum {
    HASH_FACTOR = 0x61c88647,
    HASH_BITS = 32,
};

static struct emitter *const out = &code_cache.hot;
static const uint8_t *unlinked_return;

struct loan {
    bool has_rcx;
    bool has_flags; /* In rax, which is spilled. */
};

const uint8_t *emit_shared_code(void)
{
    return unlinked_return = emit_dispatch(&code_cache.cold, DISPATCH_RETURN);
}

void emit_exit_jump(struct exit *exit, enum condition condition)
{
    exit->is_conditional = condition != ALWAYS;
    exit->jump_end = emit_patchable_jump(out, condition, exit->unlinked_code);
}

static void emit_repayment(struct emitter *to, struct loan loan, const struct block *next)
{
    if (loan.has_flags && next->reads_flags)
        emit_restore_flags(to);
    if (loan.has_flags)
        emit_unspill(to, RAX);
    if (loan.has_rcx)
        emit_unspill(to, RCX);
}

static void emit_arrival(struct loan loan, const struct block *next)
{
    emit_repayment(out, loan, next);
    if (next->code)
        emit_jump(out, ALWAYS, block_entry(next));
}

static void emit_counts(const struct path *path, helper_function *when_hot)
{
    uint32_t costs[EVENT_LIMIT];
    path_costs_with_trace(path, costs);
    emit_end_of_loans(out, path->block, path->length);
    emit_arithmetic_constant(out, ADD, counter_operand(path->counter), 1);
    if (when_hot) {
        emit_test_32(out, counter_operand(path->counter), (uint32_t)settings.hot_count - 1);
        emit_helper_call_if_zero(when_hot, path->block);
    }
    for (unsigned event = 0; event < event_count; event++) {
        if (costs[event] > 0)
            emit_arithmetic_constant(out, ADD, event_operand(event), (int32_t)costs[event]);
    }
    tell_tools(instrument_path, out, path);
    emit_context_changes(path);
    if (some_tool_has(countdown_ended))
        emit_arithmetic_constant(out, SUB, THREAD_FIELD(countdown),
                                 (int32_t)costs[EVENT_INSTRUCTIONS]);
}

/* Follows emit_counts. A return need not look, since some other path soon will. */
static void emit_countdown_check(struct loan loan, const struct block *next)
{
    struct emitter *cold = &code_cache.cold;
    struct operand pc = THREAD_FIELD(machine.registers.pc);
    emit_jump(out, IF_LESS, cold->next);
    emit_repayment(cold, loan, next);
    emit_store_constant_32(cold, pc, (uint32_t)next->address);
    pc.displacement += sizeof(uint32_t);
    emit_store_constant_32(cold, pc, (uint32_t)(next->address >> 32));
    emit_dispatch(cold, DISPATCH_COUNTDOWN);
}

/* rcx holds the top frame. */
static void emit_jump_to_landing(void)
{
    emit_arithmetic(out, CMP, RSP, FRAME_FIELD(RCX, stack_pointer));
    emit_jump(out, IF_NOT_EQUAL, unlinked_return);
    emit_load_32(out, RCX, FRAME_FIELD(RCX, edge));
    emit_arithmetic(out, ADD, RCX, THREAD_FIELD(landings));
    emit_jump_to(out, at(RCX, 0));
}

static void emit_target_check(const struct path *path, const uint8_t *otherwise)
{
    uint64_t target = path->target->address;
    if (fits_32_bits((int64_t)target)) {
        emit_arithmetic_constant(out, CMP, in_register(RCX), (int32_t)target);
    } else if (path->block->can_be_copied) {
        /* This code is not hot, so a literal would mostly miss the processor's caches. */
        emit_spill(out, RDX);
        emit_constant(out, RDX, target);
        emit_arithmetic(out, CMP, RCX, in_register(RDX));
        emit_unspill(out, RDX);
    } else {
        emit_arithmetic(out, CMP, RCX, code_cache_literal(target));
    }
    emit_jump(out, IF_NOT_EQUAL, otherwise);
}

static bool needs_rcx(const struct path *path)
{
    return some_tool_has(instrument_path) || path_touches_contexts(path);
}

const uint8_t *emit_path(const struct path *path, const uint8_t *otherwise,
                         helper_function *when_hot)
{
    const uint8_t *start = out->next;
    const struct exit *exit = path->exit;
    if (exit->kind == EXIT_RETURN) {
        emit_counts(path, when_hot);
        emit_load(out, RCX, THREAD_FIELD(top));
        emit_jump_to_landing();
        return start;
    }
    struct loan loan = {exit->borrows, exit->borrows};
    if (exit->is_indirect)
        emit_target_check(path, otherwise);
    if (!loan.has_rcx && needs_rcx(path)) {
        emit_spill(out, RCX);
        loan.has_rcx = true;
    }
    if (!loan.has_flags && path->target->reads_flags) {
        emit_spill(out, RAX);
        emit_save_flags(out);
        loan.has_flags = true;
    }
    emit_counts(path, when_hot);
    if (some_tool_has(countdown_ended))
        emit_countdown_check(loan, path->target);
    emit_arrival(loan, path->target);
    return start;
}

/* Any other stack pointer means that the program has switched stacks or left calls. */
static void emit_return_within_trace(const struct path *trace_edge)
{
    for (const struct open_call *call = trace_edge->block->deferred->innermost;;
         call = call->outer) {
        emit_arithmetic(out, CMP, RSP, stack_pointer_of(call));
        emit_jump(out, IF_NOT_EQUAL, trace_edge->exit->unlinked_code);
        if (!call->edge->is_tail)
            break;
    }
    emit_arithmetic_constant(out, ADD, in_register(RSP), RETURN_ADDRESS_SIZE);
}

void emit_trace_edge(struct path *trace_edge, const struct open_call *innermost)
{
    if (trace_edge->exit->borrows) {
        struct operand expected = code_cache_literal(trace_edge->target->address);
        trace_edge->expected_target = (uint64_t *)expected.displacement;
        emit_arithmetic(out, CMP, RCX, expected);
        emit_exit_jump(trace_edge->exit, IF_NOT_EQUAL);
        if (trace_edge->exit->kind == EXIT_RETURN)
            emit_return_within_trace(trace_edge);
        emit_repayment(out, (struct loan){true, true}, trace_edge->target);
    } else if (trace_edge->exit->kind == EXIT_RETURN) {
        emit_lea(out, RSP, at(RSP, RETURN_ADDRESS_SIZE));
    }
    if (trace_edge->edge)
        emit_store(out, stack_pointer_of(innermost), RSP);
}

const uint8_t *emit_landing(struct edge *edge, const struct block *next)
{
    const uint8_t *start = out->next;
    if (!next) {
        emit_leave(NO_REGISTER);
        emit_load(out, RCX, THREAD_FIELD(top));
        emit_jump_to_landing();
        return start;
    }
    emit_constant(out, RCX, edge->return_address);
    emit_arithmetic(out, CMP, RCX, at(RSP, 0));
    emit_jump(out, IF_NOT_EQUAL, unlinked_return);
    emit_leave(next->reads_flags ? NO_REGISTER : RAX);
    emit_arithmetic_constant(out, ADD, in_register(RSP), RETURN_ADDRESS_SIZE);
    emit_arrival((struct loan){true, true}, next);
    return start;
}

unsigned target_table_index(const struct target_table *table, uint64_t target)
{
    return (uint32_t)(target * HASH_FACTOR) >> (HASH_BITS - table->bits);
}

const uint8_t *emit_table_lookup(const struct target_table *table)
{
    const uint8_t *start = out->next;
    emit_spill(out, RDX);
    emit_multiply_32(out, RDX, in_register(RCX), HASH_FACTOR);
    emit_shift(out, SHIFT_RIGHT, RDX, HASH_BITS - table->bits);
    emit_shift(out, SHIFT_LEFT, RDX, 3);
    emit_arithmetic(out, ADD, RDX, code_cache_literal((uint64_t)table->entries));
    emit_load(out, RDX, at(RDX, 0));
    emit_store(out, THREAD_FIELD(machine.jump_target), RDX);
    emit_unspill(out, RDX);
    emit_jump_to(out, THREAD_FIELD(machine.jump_target));
    return start;
}

uint64_t give_back_registers(struct thread *thread)
{
    struct registers *registers = &thread->machine.registers;
    uint64_t rcx = registers->general[RCX];
    registers->flags = flags_from_saved(registers->flags, registers->general[RAX]);
    registers->general[RCX] = thread->machine.spills[RCX];
    registers->general[RAX] = thread->machine.spills[RAX];
    return rcx;
}
