#include "exact/translator/x86_64/repeats.h"

#include "exact/runtime/tool.h"
#include "exact/translator/code_cache.h"

enum {
    WHILE_UNEQUAL = 0xf2,
    WHILE_EQUAL = 0xf3
};

static uint64_t rounds_done(const struct thread *thread, const struct repeat *repeat)
{
    const struct switch_state *machine = &thread->machine;
    return (machine->repeat_count - machine->registers.general[RCX]) & repeat->count_mask;
}

static void count_irregular_rounds(struct thread *thread, void *argument)
{
    const struct repeat *repeat = argument;
    uint64_t rounds = rounds_done(thread, repeat);
    bool is_equal = thread->machine.registers.flags & FLAG_ZERO;
    bool ended_early =
        rounds > 0 && repeat->opcode_prefix == (is_equal ? WHILE_UNEQUAL : WHILE_EQUAL);
    tell_tools(repeated, thread, rounds, ended_early ? REPEAT_ENDED_EARLY : REPEAT_COUNTED_OUT);
    count_event(thread, repeat->counter, rounds - ended_early);
}

static void describe_irregular(const struct instruction *instruction, struct repeat *repeat)
{
    struct full_instruction full;
    decode_fully(instruction, &full);
    if (full.details.address_width == 32)
        repeat->count_mask = UINT32_MAX;
    if (full.details.attributes & ZYDIS_ATTRIB_ACCEPTS_REPE) {
        repeat->opcode_prefix =
            full.details.attributes & ZYDIS_ATTRIB_HAS_REPE ? WHILE_EQUAL : WHILE_UNEQUAL;
    }
}

/* rcx is zero by now, so it serves as scratch. */
static void emit_count_of_all_rounds(struct emitter *out, uint32_t counter, bool flags_are_live)
{
    if (flags_are_live) {
        emit_spill(out, RAX);
        emit_save_flags(out);
    }
    emit_load(out, RCX, THREAD_FIELD(machine.repeat_count));
    emit_arithmetic_to(out, ADD, counter_operand(counter), RCX);
    emit_arithmetic_to(out, ADD, event_operand(EVENT_INSTRUCTIONS), RCX);
    emit_constant(out, RCX, 0);
    if (flags_are_live) {
        emit_restore_flags(out);
        emit_unspill(out, RAX);
    }
}

void emit_repeated(const struct site *site, bool flags_are_live_after)
{
    const struct instruction *instruction = site->instruction;
    emit_store(site->out, THREAD_FIELD(machine.repeat_count), RCX);
    struct repeat *repeat = code_cache_record(sizeof *repeat);
    *repeat = (struct repeat){
        .next = site->block->repeats,
        .code = site->out->next,
        .count_mask = UINT64_MAX,
        .counter = counter_create((struct counter){COUNTER_REPEATS, .place = site_place(site)}),
        .index = site->index,
    };
    site->block->repeats = repeat;
    site->block->has_varying_cost = true;
    emit_bytes(site->out, instruction_bytes(instruction), instruction->length);
    if (instruction->kind == INSTRUCTION_REPEATED && !some_tool_has(repeated) &&
        !site->block->module->splits_lines) {
        emit_count_of_all_rounds(site->out, repeat->counter, flags_are_live_after);
    } else {
        describe_irregular(instruction, repeat);
        emit_helper_call(site->out, count_irregular_rounds, repeat);
    }
}

void repeat_count_interrupted(struct thread *thread, const struct block *block, unsigned index)
{
    for (const struct repeat *repeat = block->repeats; repeat; repeat = repeat->next) {
        if (repeat->index != index)
            continue;
        tell_tools(repeated, thread, rounds_done(thread, repeat), REPEAT_INTERRUPTED);
        count_event(thread, repeat->counter, rounds_done(thread, repeat));
    }
}
