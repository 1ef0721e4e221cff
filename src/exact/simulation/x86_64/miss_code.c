#include "exact/simulation/x86_64/miss_code.h"

#include "exact/runtime/x86_64/processor.h"
#include "exact/simulation/misses.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/x86_64/context_code.h"

#define RUN RDI
#define LINE RSI
#define PLACE RCX
#define SLOT RDX
#define MISSED R8

#define PENDING(member) in_thread(CORE_OFFSET(pending.member))
#define QUEUED_BYTES in_thread(CORE_OFFSET(queued_bytes))
#define RUN_FIELD(member) at(RUN, offsetof(struct access_run, member))
#define NOTE_FIELD(member, gpr) thread_element(CORE_OFFSET(queue[0].member), gpr, 0)

enum {
    ROUTINE_ALIGNMENT = 64
};

static const enum gpr borrowed[] = {RAX, RCX, RDX, RSI, RDI, R8, R9};

static struct emitter *const out = &code_cache.cold;
static const uint8_t *routines[CACHE_LL];

static struct operand indexed(enum gpr base, enum gpr index, unsigned scale_shift,
                              int64_t displacement)
{
    struct operand operand = at(base, displacement);
    operand.index = index;
    operand.scale_shift = scale_shift;
    return operand;
}

static void emit_with(enum arithmetic operation, enum gpr gpr, int64_t constant)
{
    emit_arithmetic_constant(out, operation, in_register(gpr), (int32_t)constant);
}

static uint8_t *emit_forward(enum condition condition)
{
    return emit_jump(out, condition, out->next);
}

static void emit_give_back(void)
{
    for (unsigned index = 0; index < sizeof borrowed / sizeof *borrowed; index++)
        emit_load(out, borrowed[index], PENDING(saved[index]));
}

static const uint8_t *emit_general_way(void)
{
    const uint8_t *start = out->next;
    emit_store_32(out, PENDING(missed), MISSED);
    emit_give_back();
    emit_helper_call(out, finish_run, NULL);
    emit_jump_to(out, PENDING(resume));
    return start;
}

static void emit_room_check(const uint8_t *general_way)
{
    emit_arithmetic_constant(out, CMP, QUEUED_BYTES, QUEUE_LENGTH * sizeof(struct note));
    emit_jump(out, IF_NOT_BELOW, general_way);
}

/* Leaves the note's offset in r9. */
static void emit_note(enum gpr value)
{
    emit_load(out, R9, QUEUED_BYTES);
    emit_store(out, NOTE_FIELD(value, R9), value);
    emit_arithmetic_constant(out, ADD, QUEUED_BYTES, sizeof(struct note));
}

static void emit_plain_note(enum note_kind kind, enum gpr value)
{
    emit_note(value);
    emit_store_constant_32(out, NOTE_FIELD(kind, R9), kind);
}

/* mirror_update, as notes. rax holds the top frame. Returns the jump that ends it. */
static uint8_t *emit_mirror_update(const uint8_t *general_way)
{
    emit_store(out, in_thread(CORE_OFFSET(mirror.top)), RAX);
    const uint8_t *next_lower = out->next;
    emit_test_32(out, FRAME_FIELD(RAX, marks), FRAME_IS_MIRRORED);
    uint8_t *is_mirrored = emit_forward(IF_NOT_EQUAL);
    emit_with(SUB, RAX, sizeof(struct frame));
    emit_arithmetic(out, CMP, RAX, THREAD_FIELD(frames));
    emit_jump(out, IF_NOT_BELOW, next_lower);
    aim_jump(is_mirrored, out->next);
    emit_lea(out, RCX, at(RAX, sizeof(struct frame)));
    emit_arithmetic(out, SUB, RCX, THREAD_FIELD(frames));
    emit_plain_note(NOTE_RETURN, RCX);

    const uint8_t *next_higher = out->next;
    emit_arithmetic(out, CMP, RAX, THREAD_FIELD(top));
    uint8_t *is_done = emit_forward(IF_EQUAL);
    emit_room_check(general_way);
    emit_with(ADD, RAX, sizeof(struct frame));
    emit_arithmetic_constant_8(out, OR, FRAME_FIELD(RAX, marks), FRAME_IS_MIRRORED);
    emit_load(out, RCX, FRAME_FIELD(RAX, tally));
    emit_plain_note(NOTE_CALL, RCX);
    emit_jump(out, ALWAYS, next_higher);
    return is_done;
}

/* The low bits of the address's line number, times two to the power of `scale_shift`. */
static void emit_masked_line(struct emitter *to, enum cache_level level, enum gpr result,
                             enum gpr address, uint32_t mask, unsigned scale_shift)
{
    const uint8_t shift = simulation.shapes[level].line_shift - scale_shift;
    if (has_bmi2) {
        emit_rotate_right(to, result, address, shift);
    } else {
        emit_load_32(to, result, in_register(address));
        emit_shift(to, SHIFT_RIGHT, result, shift);
    }
    emit_arithmetic_constant(to, AND, in_register(result), (int32_t)(mask << scale_shift));
}

void emit_place(struct emitter *to, enum cache_level level, enum gpr place, enum gpr address)
{
    emit_masked_line(to, level, place, address, FIRST_LEVEL_LINE_LIMIT - 1,
                     __builtin_ctz(WORDS_PER_ENTRY));
}

static void emit_first_slot(enum cache_level level)
{
    const struct cache_shape *shape = &simulation.shapes[level];
    const unsigned scale_shift = shape->ways % 8 == 0 ? 3 : 0;
    emit_masked_line(out, level, SLOT, LINE, shape->set_mask, scale_shift);
    if (shape->ways >> scale_shift > 1)
        emit_multiply_32(out, SLOT, in_register(SLOT), shape->ways >> scale_shift);
}

static struct operand slot_place(enum cache_level level, uint32_t way)
{
    return thread_element(CORE_OFFSET(caches[level].places[way]), SLOT, 2);
}

/* Turns the first slot of a set into its oldest. Even and odd ways are compared side by side. */
static void emit_oldest_slot(enum cache_level level)
{
    const uint32_t ways = simulation.shapes[level].ways;
    const unsigned way_bits = ways <= 8 ? 3 : 32 - __builtin_clz(ways - 1);
    for (uint32_t way = 0; way < ways; way++) {
        const enum gpr least = way % 2 ? PLACE : RAX, key = way < 2 ? least : R9;
        emit_load_32(out, key, slot_place(level, way));
        emit_load(out, key, LINE_FIELD(level, 0, stamp, key));
        if (way_bits > 3)
            emit_shift(out, SHIFT_LEFT, key, way_bits - 3);
        emit_lea(out, key, indexed(NO_REGISTER, key, 3, way));
        if (key != least) {
            emit_arithmetic(out, CMP, key, in_register(least));
            emit_load_if(out, IF_BELOW, least, in_register(key));
        }
    }
    if (ways > 1) {
        emit_arithmetic(out, CMP, PLACE, in_register(RAX));
        emit_load_if(out, IF_BELOW, RAX, in_register(PLACE));
    }
    emit_with(AND, RAX, (1 << way_bits) - 1);
    emit_arithmetic(out, ADD, SLOT, in_register(RAX));
}

/* rax holds the place of the line that leaves. */
static void emit_write_back(void)
{
    emit_compare_8(out, DIRTY_BIT(0, RAX), false);
    uint8_t *is_clean = emit_forward(IF_EQUAL);
    emit_load(out, PLACE, LINE_FIELD(CACHE_D1, 0, address, RAX));
    emit_plain_note(NOTE_EVICTION, PLACE);
    emit_store_32(out, NOTE_FIELD(run, R9), RUN);
    aim_jump(is_clean, out->next);
}

/* Likewise. */
static void emit_doubt(enum cache_level level)
{
    emit_load(out, PLACE, in_thread(CORE_OFFSET(burst.first_level_start)));
    emit_arithmetic(out, CMP, PLACE, LINE_FIELD(level, 0, stamp, RAX));
    uint8_t *is_sure = emit_forward(IF_BELOW);
    emit_with(OR, MISSED, MISS_IS_DOUBTFUL);
    aim_jump(is_sure, out->next);
}

/* first_level_enter, for a line whose entry is empty. */
static void emit_enter(enum cache_level level)
{
    const bool tracks_writes = level == CACHE_D1 && simulation.tracks_writes;
    emit_first_slot(level);
    emit_oldest_slot(level);

    emit_load_32(out, RAX, slot_place(level, 0));
    if (tracks_writes)
        emit_write_back();
    if (simulation.has_bursts)
        emit_doubt(level);
    emit_store_constant(out, LINE_FIELD(level, 0, address, RAX), 0);
    emit_place(out, level, PLACE, LINE);
    emit_lea(out, RAX, at(PLACE, FIRST_ENTRY * WORDS_PER_ENTRY));
    emit_store_32(out, slot_place(level, 0), RAX);
    emit_store(out, LINE_FIELD(level, FIRST_ENTRY, address, PLACE), LINE);
    if (tracks_writes)
        emit_arithmetic_constant_8(out, AND, DIRTY_BIT(FIRST_ENTRY, PLACE), false);
}

/* first_level_line_misses, for LINE. */
static void emit_line(enum cache_level level, enum note_kind which, const uint8_t *general_way)
{
    emit_place(out, level, PLACE, LINE);
    emit_load(out, RAX, LINE_FIELD(level, FIRST_ENTRY, address, PLACE));
    emit_arithmetic(out, CMP, RAX, in_register(LINE));
    uint8_t *is_resident = emit_forward(IF_EQUAL);
    emit_with(CMP, RAX, 0);
    emit_jump(out, IF_NOT_EQUAL, general_way);
    emit_enter(level);
    emit_with(OR, MISSED, which);
    aim_jump(is_resident, out->next);
    emit_load_32(out, RAX, RUN_FIELD(moment));
    emit_load(out, R9, event_operand(EVENT_INSTRUCTIONS));
    emit_lea(out, RAX, indexed(RAX, R9, MOMENT_SHIFT, 0));
    emit_store(out, LINE_FIELD(level, FIRST_ENTRY, stamp, PLACE), RAX);
    if (level == CACHE_D1 && simulation.tracks_writes) {
        emit_compare_8(out, RUN_FIELD(accesses[0].kind), ACCESS_WRITE);
        uint8_t *only_reads = emit_forward(IF_NOT_EQUAL);
        emit_arithmetic_constant_8(out, OR, DIRTY_BIT(FIRST_ENTRY, PLACE), true);
        aim_jump(only_reads, out->next);
    }
}

static void emit_finish(void)
{
    emit_load(out, RAX, PENDING(address));
    emit_note(RAX);
    emit_store_32(out, NOTE_FIELD(run, R9), RUN);
    emit_store_32(out, NOTE_FIELD(kind, R9), MISSED);
    emit_give_back();
    emit_jump_to(out, PENDING(resume));
}

static void emit_lines(enum cache_level level, const uint8_t *general_way)
{
    const int64_t line_size = (int64_t)simulation.shapes[level].line_size;
    emit_load(out, LINE, PENDING(address));
    emit_with(AND, LINE, -line_size);
    emit_line(level, MISSED_FIRST_LINE, general_way);
    emit_with(ADD, LINE, line_size);
    emit_load_16(out, RAX, RUN_FIELD(last_byte));
    emit_arithmetic(out, ADD, RAX, PENDING(address));
    emit_arithmetic(out, CMP, RAX, in_register(LINE));
    uint8_t *has_two_lines = emit_forward(IF_NOT_BELOW);
    emit_finish();
    aim_jump(has_two_lines, out->next);
    emit_line(level, MISSED_SECOND_LINE, general_way);
    emit_finish();
}

static const uint8_t *emit_routine(enum cache_level level)
{
    const uint8_t *general_way = emit_general_way();
    const uint8_t *mirror_update = out->next;
    uint8_t *is_updated = emit_mirror_update(general_way);

    const uint8_t *start = out->next += -(uintptr_t)out->next % ROUTINE_ALIGNMENT;
    for (unsigned index = 0; index < sizeof borrowed / sizeof *borrowed; index++)
        emit_store(out, PENDING(saved[index]), borrowed[index]);
    emit_load(out, RUN, PENDING(run));
    emit_load(out, RAX, RUN_FIELD(resume));
    emit_store(out, PENDING(resume), RAX);
    emit_constant(out, MISSED, 0);
    emit_room_check(general_way);
    emit_load(out, RAX, THREAD_FIELD(top));
    emit_arithmetic(out, CMP, RAX, in_thread(CORE_OFFSET(mirror.top)));
    emit_jump(out, IF_NOT_EQUAL, mirror_update);
    emit_test_32(out, FRAME_FIELD(RAX, marks), FRAME_IS_MIRRORED);
    emit_jump(out, IF_EQUAL, mirror_update);
    aim_jump(is_updated, out->next);

    emit_lines(level, general_way);
    return start;
}

const uint8_t *miss_routine(enum cache_level level)
{
    if (!routines[level])
        routines[level] = emit_routine(level);
    return routines[level];
}

void forget_miss_routines(void)
{
    routines[CACHE_I1] = routines[CACHE_D1] = NULL;
}
