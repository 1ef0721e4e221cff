#include "exact/translator/x86_64/context_code.h"

#include "exact/counting/seats.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/x86_64/switch.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/replay.h"

#define TALLY_FIELD(base, member) at(base, offsetof(struct tally, member))

static struct emitter *const out = &code_cache.hot;

static struct operand amount_operand(enum gpr tally, unsigned column)
{
    return at(tally, (int64_t)(offsetof(struct tally, amounts) + column * sizeof(uint64_t)));
}

static void emit_load_top_tally(enum gpr tally)
{
    emit_load(out, RCX, THREAD_FIELD(top));
    emit_load(out, tally, FRAME_FIELD(RCX, tally));
}

static void find_child(struct thread *thread, void *argument)
{
    uint64_t *general = thread->machine.registers.general;
    const uint32_t key = (uint32_t)(uintptr_t)argument;
    general[RDX] = (uint64_t)(key_kind(key) == KEY_TRACE_EXIT ? replay_leaf : context_child)(
        thread, (struct tally *)general[RCX], key);
}

static void emit_search(uint32_t key)
{
    struct emitter *cold = &code_cache.cold;
    emit_constant(out, RDX, (uint32_t)(seat_of(key) * sizeof(struct tally *)));
    emit_and_32(out, RDX, TALLY_FIELD(RCX, mask));
    emit_arithmetic(out, ADD, RDX, TALLY_FIELD(RCX, children));
    emit_load(out, RDX, at(RDX, 0));
    emit_compare_32(out, TALLY_FIELD(RDX, key), key);
    emit_jump(out, IF_NOT_EQUAL, cold->next);
    emit_helper_call(cold, find_child, (void *)(uintptr_t)key);
    emit_jump(cold, ALWAYS, out->next);
}

/* Of the tally in rcx, into rdx. Changes rcx. */
static void emit_find_child(const struct path *path, uint32_t key)
{
    if (!path->block->is_copy || code_cache.guess_count == GUESS_LIMIT) {
        emit_search(key);
        return;
    }
    const size_t guess =
        offsetof(struct thread, guesses) + code_cache.guess_count++ * sizeof(struct guess);
    const struct operand tag = in_thread(guess + offsetof(struct guess, context_tag));
    const struct operand child = in_thread(guess + offsetof(struct guess, child));
    emit_load_32(out, RDX, TALLY_FIELD(RCX, context_tag));
    emit_arithmetic(out, CMP, RDX, tag);
    emit_load(out, RDX, child);
    uint8_t *is_right = emit_jump(out, IF_EQUAL, out->next);
    emit_search(key);
    emit_load_32(out, RCX, TALLY_FIELD(RCX, context_tag));
    emit_store(out, tag, RCX);
    emit_store(out, child, RDX);
    aim_jump(is_right, out->next);
}

static void emit_earlier_total(enum gpr total, unsigned event, uint32_t since)
{
    emit_load(out, total, event_operand(event));
    if (since > 0)
        emit_arithmetic_constant(out, SUB, in_register(total), (int32_t)since);
}

/* Of the running events that frames do not remember. `since` may be NULL. Changes rcx. */
static void emit_other_totals(enum arithmetic operation, enum gpr tally, const uint32_t *since)
{
    for (unsigned event = EVENT_INSTRUCTIONS + 1; event < event_count; event++) {
        if (!is_running_event(event))
            continue;
        emit_earlier_total(RCX, event, since ? since[event] : 0);
        emit_arithmetic_to(out, operation, amount_operand(tally, COLUMN_EVENTS + event), RCX);
    }
}

struct operand stack_pointer_of(const struct open_call *call)
{
    return in_thread(offsetof(struct thread, open_calls) + call->depth * sizeof(uint64_t));
}

struct new_frame {
    const struct edge *edge;
    struct operand stack_pointer;
    uint32_t since[EVENT_LIMIT]; /* What has been counted since the call. */
};

static struct operand below_top(unsigned frames, size_t field)
{
    return at(RCX, (int64_t)field - (int64_t)(frames * sizeof(struct frame)));
}

static void emit_frame_fields(const struct new_frame *frame, unsigned depth)
{
    const struct operand source = frame->stack_pointer;
    if (source.kind != OPERAND_REGISTER)
        emit_load(out, RDX, source);
    emit_store(out, below_top(depth, offsetof(struct frame, stack_pointer)),
               source.kind == OPERAND_REGISTER ? source.base : RDX);
    emit_earlier_total(RDX, EVENT_INSTRUCTIONS, frame->since[EVENT_INSTRUCTIONS]);
    emit_store(out, below_top(depth, offsetof(struct frame, instructions)), RDX);
    /* This clears the frame's marks too. */
    emit_store_constant(out, below_top(depth, offsetof(struct frame, edge)),
                        (int32_t)edge_offset(frame->edge));
}

static void emit_frames(const struct path *path, const struct new_frame *frames, unsigned count)
{
    emit_load(out, RCX, THREAD_FIELD(top));
    emit_arithmetic_constant(out, ADD, in_register(RCX), (int32_t)(count * sizeof(struct frame)));
    emit_store(out, THREAD_FIELD(top), RCX);
    /* A full shadow stack faults here, and the signal handler moves it and rcx. */
    for (unsigned index = 0; index < count; index++)
        emit_frame_fields(&frames[index], count - 1 - index);
    emit_load(out, RCX, below_top(count, offsetof(struct frame, tally)));
    for (unsigned index = 0; index < count; index++) {
        if (index > 0)
            emit_load(out, RCX, in_register(RDX));
        emit_find_child(path, call_key(frames[index].edge));
        emit_other_totals(SUB, RDX, frames[index].since);
        emit_load(out, RCX, THREAD_FIELD(top));
        emit_store(out, below_top(count - 1 - index, offsetof(struct frame, tally)), RDX);
    }
    if (frames[count - 1].edge->is_tail) {
        emit_test_32(out, THREAD_FIELD(top), TAIL_CHECK_BYTES - 1);
        emit_helper_call_if_zero(calls_trim_tail_calls, NULL);
    }
}

static void emit_enter(const struct path *path)
{
    const struct deferred_counts *deferred = path->block->deferred;
    const struct open_call *calls[OPEN_CALL_LIMIT];
    struct new_frame frames[OPEN_CALL_LIMIT + 1];
    unsigned count = deferred_open_calls(deferred, calls);
    for (unsigned depth = 0; depth < count; depth++) {
        struct new_frame *frame = &frames[depth];
        frame->edge = calls[depth]->edge;
        frame->stack_pointer = stack_pointer_of(calls[depth]);
        path_costs_with_trace(path, frame->since);
        for (unsigned event = 0; event < event_count; event++)
            frame->since[event] -= calls[depth]->costs[event];
    }
    if (path->edge)
        frames[count++] = (struct new_frame){.edge = path->edge, .stack_pointer = in_register(RSP)};
    /* A tail call must be on top when it is checked. */
    for (unsigned first = 0, end = 1; end <= count; end++) {
        if (end == count || frames[end - 1].edge->is_tail) {
            emit_frames(path, &frames[first], end - first);
            first = end;
        }
    }
}

void emit_leave(enum gpr spare)
{
    const enum gpr tally = spare == NO_REGISTER ? RDX : spare;
    if (tally != spare)
        emit_spill(out, tally);
    emit_load_top_tally(tally);
    emit_load(out, RCX, FRAME_FIELD(RCX, instructions));
    emit_arithmetic(out, SUB, RCX, event_operand(EVENT_INSTRUCTIONS));
    emit_arithmetic_constant(out, SUB, THREAD_FIELD(top), sizeof(struct frame));
    emit_arithmetic_to(out, SUB, amount_operand(tally, COLUMN_EVENTS + EVENT_INSTRUCTIONS), RCX);
    emit_arithmetic_constant(out, ADD, amount_operand(tally, COLUMN_CALLS), 1);
    emit_other_totals(ADD, tally, NULL);
    if (tally != spare)
        emit_unspill(out, tally);
}

static struct flops flops_with_trace(const struct path *path)
{
    const struct deferred_counts *deferred = path->block->deferred;
    return path_flops(path, deferred ? deferred->flops : (struct flops){0});
}

static bool finds_children(const struct path *path)
{
    const struct deferred_counts *deferred = path->block->deferred;
    return path->edge || (deferred && (deferred->innermost || deferred->needs_replay)) ||
           path->block->module->splits_lines;
}

bool path_touches_contexts(const struct path *path)
{
    struct flops flops = flops_with_trace(path);
    return flops.scalar + flops.vector > 0 || finds_children(path);
}

/* It adds to the leaf before, whose address is long known. */
static void emit_count_leaf(const struct path *path, enum key_kind kind)
{
    emit_load_top_tally(RCX);
    emit_find_child(path, key_of(kind, path->counter));
    emit_lea(out, RDX, amount_operand(RDX, COLUMN_CALLS));
    emit_load(out, RCX, THREAD_FIELD(owed));
    emit_store(out, THREAD_FIELD(owed), RDX);
    emit_arithmetic_constant(out, ADD, at(RCX, 0), 1);
}

static void emit_flops(struct flops flops)
{
    if (flops.scalar + flops.vector > 0)
        emit_load_top_tally(RCX);
    if (flops.scalar > 0)
        emit_arithmetic_constant(out, ADD, amount_operand(RCX, COLUMN_SCALAR_FLOPS),
                                 (int32_t)flops.scalar);
    if (flops.vector > 0)
        emit_arithmetic_constant(out, ADD, amount_operand(RCX, COLUMN_VECTOR_FLOPS),
                                 (int32_t)flops.vector);
}

void emit_context_changes(const struct path *path)
{
    if (finds_children(path))
        emit_spill(out, RDX);
    if (path_is_replayed(path)) {
        emit_count_leaf(path, KEY_TRACE_EXIT);
    } else {
        if (path->block->module->splits_lines)
            emit_count_leaf(path, KEY_COUNTER);
        emit_flops(flops_with_trace(path));
    }
    emit_enter(path);
    if (finds_children(path))
        emit_unspill(out, RDX);
}
