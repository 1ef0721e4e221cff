#include "exact/simulation/x86_64/miss_code.h"

#include "exact/runtime/x86_64/processor.h"
#include "exact/simulation/misses.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/x86_64/context_code.h"

#define QUEUED_BYTES in_thread(CORE_OFFSET(queued_bytes))
#define SPARE_REGISTER in_thread(CORE_OFFSET(spare_register))
#define NOTE_FIELD(member) line_field(RCX, CORE_OFFSET(queue[0].member))
#define CHECK_FIELD(member) at(check, offsetof(struct line_check, member))

enum {
    ROUTINE_ALIGNMENT = 64,
    NOTES_PER_MISS = 2, /* With its eviction. */
    UNROLLED_WAYS = 32, /* Larger sets take loops, or their routines could fill the code cache. */
};

static struct emitter *const out = &code_cache.cold;

/* Offsets in the code cache. The first thread has routines of its own, as it has translations. */
static uint32_t routines[2][ACCESS_KINDS][GPR_COUNT][GPR_COUNT][GPR_COUNT];

/* Of the routine that is being emitted, which may also change rcx and rdx. */
static enum access_kind kind;
static enum gpr value, place, check;

static const struct cache_shape *shape(void)
{
    return &simulation.shapes[level_of(kind)];
}

static struct operand indexed(struct operand operand, enum gpr index, unsigned scale_shift)
{
    operand.index = index;
    operand.scale_shift = scale_shift;
    return operand;
}

static void emit_with(enum arithmetic operation, enum gpr gpr, uint64_t constant)
{
    emit_arithmetic_constant(out, operation, in_register(gpr), (int32_t)constant);
}

static uint8_t *emit_forward(enum condition condition)
{
    return emit_jump(out, condition, out->next);
}

/* Its high bits are of no use. */
static void emit_line_number(struct emitter *to, enum cache_level level, enum gpr result,
                             enum gpr address)
{
    if (has_bmi2) {
        emit_rotate_right(to, result, address, simulation.shapes[level].line_shift);
    } else {
        emit_load_32(to, result, in_register(address));
        emit_shift(to, SHIFT_RIGHT, result, simulation.shapes[level].line_shift);
    }
}

struct operand emit_hint_of(struct emitter *to, enum cache_level level, enum gpr index,
                            enum gpr address)
{
    emit_line_number(to, level, index, address);
    emit_load_16(to, index, in_register(index));
    return indexed(in_thread(CORE_OFFSET(caches.hints[level])), index, 2);
}

void emit_stamp(struct emitter *to, enum access_kind access_kind, enum gpr line, enum gpr stamp)
{
    emit_store(to, LINE_FIELD(line, stamp), stamp);
    if (simulation.tracks_writes && access_kind == ACCESS_WRITE)
        emit_arithmetic_constant_8(to, OR, DIRTY_MARK(line), true);
}

/* Changes rcx. */
static void emit_clock(enum gpr clock)
{
    emit_load(out, RCX, event_operand(EVENT_INSTRUCTIONS));
    emit_load_16(out, clock, CHECK_FIELD(moment));
    emit_lea(out, clock, indexed(at(clock, 0), RCX, MOMENT_SHIFT));
}

static void emit_first_way(void)
{
    const uint32_t set_size = shape()->ways * sizeof(struct resident_line);
    emit_line_number(out, level_of(kind), place, value);
    emit_with(AND, place, shape()->set_mask);
    if (set_size & (set_size - 1))
        emit_multiply_32(out, place, in_register(place), set_size);
    else
        emit_shift(out, SHIFT_LEFT, place, __builtin_ctz(set_size));
    emit_with(ADD, place, CORE_OFFSET(caches.lines[level_of(kind)]));
}

static void settle(struct thread *thread, void *unused)
{
    (void)unused;
    misses_settle(thread);
}

/* Leaves the queue's length in rcx. Returns the jump that is taken if it is full. */
static uint8_t *emit_room_check(void)
{
    emit_load(out, RCX, QUEUED_BYTES);
    emit_with(CMP, RCX, QUEUE_LENGTH * sizeof(struct note));
    return emit_forward(IF_NOT_BELOW);
}

/* At the end of the queue, whose length is in rcx. Its subject is left to the caller. */
static void emit_note(enum gpr noted)
{
    emit_store(out, NOTE_FIELD(value), noted);
    emit_arithmetic_constant(out, ADD, QUEUED_BYTES, sizeof(struct note));
}

/* mirror_update, as notes. rdx holds the top frame. */
static void emit_mirror_update(const uint8_t *when_done)
{
    emit_store(out, in_thread(CORE_OFFSET(mirror.top)), RDX);
    const uint8_t *next_lower = out->next;
    emit_test_32(out, FRAME_FIELD(RDX, marks), FRAME_IS_MIRRORED);
    uint8_t *is_mirrored = emit_forward(IF_NOT_EQUAL);
    emit_with(SUB, RDX, sizeof(struct frame));
    emit_arithmetic(out, CMP, RDX, THREAD_FIELD(frames));
    emit_jump(out, IF_NOT_BELOW, next_lower);
    aim_jump(is_mirrored, out->next);
    emit_lea(out, place, at(RDX, sizeof(struct frame)));
    emit_arithmetic(out, SUB, place, THREAD_FIELD(frames));
    emit_load(out, RCX, QUEUED_BYTES);
    emit_note(place);
    emit_store_constant(out, NOTE_FIELD(subject), NOTE_RETURN);

    const uint8_t *next_higher = out->next;
    emit_arithmetic(out, CMP, RDX, THREAD_FIELD(top));
    uint8_t *is_done = emit_forward(IF_EQUAL);
    uint8_t *is_full = emit_room_check();
    emit_with(ADD, RDX, sizeof(struct frame));
    emit_arithmetic_constant_8(out, OR, FRAME_FIELD(RDX, marks), FRAME_IS_MIRRORED);
    emit_load(out, place, FRAME_FIELD(RDX, tally));
    emit_note(place);
    emit_store_constant(out, NOTE_FIELD(subject), NOTE_CALL);
    emit_jump(out, ALWAYS, next_higher);
    aim_jump(is_full, out->next);
    emit_helper_call(out, settle, NULL);
    emit_jump(out, ALWAYS, next_higher);
    aim_jump(is_done, out->next);
    emit_first_way();
    emit_jump(out, ALWAYS, when_done);
}

/* A run's last line still fits in the queue if its first did, so the two are read together. */
static void emit_making_room(const uint8_t *when_done)
{
    emit_compare_8(out, CHECK_FIELD(offset), 0);
    uint8_t *is_first = emit_forward(IF_EQUAL);
    emit_with(CMP, RCX, (QUEUE_LENGTH + NOTES_PER_MISS) * sizeof(struct note));
    emit_jump(out, IF_BELOW, when_done);
    aim_jump(is_first, out->next);
    emit_helper_call(out, settle, NULL);
    emit_constant(out, RCX, 0);
    emit_jump(out, ALWAYS, when_done);
}

/* Begins a loop in which rcx is the offset of each way, from the last to the first. */
static const uint8_t *emit_each_way(void)
{
    emit_constant(out, RCX, (shape()->ways - 1) * sizeof(struct resident_line));
    return out->next;
}

static void emit_next_way(const uint8_t *loop)
{
    emit_with(SUB, RCX, sizeof(struct resident_line));
    emit_jump(out, IF_NOT_BELOW, loop);
}

static void emit_oldest_of_many_ways(void)
{
    const struct operand stamp = indexed(LINE_FIELD(place, stamp), RCX, 0);
    emit_constant(out, RDX, UINT64_MAX);
    const uint8_t *loop = emit_each_way();
    emit_arithmetic(out, CMP, RDX, stamp);
    uint8_t *is_newer = emit_forward(IF_BELOW);
    emit_load(out, RDX, stamp);
    emit_store(out, SPARE_REGISTER, RCX);
    aim_jump(is_newer, out->next);
    emit_next_way(loop);
    emit_arithmetic(out, ADD, place, SPARE_REGISTER);
}

/* Turns the first way of a set into its oldest. Even and odd ways are compared side by side. */
static void emit_oldest_way(void)
{
    const uint32_t ways = shape()->ways;
    if (ways > UNROLLED_WAYS) {
        emit_oldest_of_many_ways();
        return;
    }
    const unsigned way_bits = ways <= 8 ? 3 : 32 - __builtin_clz(ways - 1);
    emit_store(out, SPARE_REGISTER, RAX);
    for (uint32_t way = 0; way < ways; way++) {
        const enum gpr least = way % 2 ? RDX : RCX, key = way < 2 ? least : RAX;
        emit_load(out, key,
                  line_field(place, way * sizeof(struct resident_line) +
                                        offsetof(struct resident_line, stamp)));
        if (way_bits > 3)
            emit_shift(out, SHIFT_LEFT, key, way_bits - 3);
        emit_lea(out, key, indexed(at(NO_REGISTER, way), key, 3));
        if (key != least) {
            emit_arithmetic(out, CMP, key, in_register(least));
            emit_load_if(out, IF_BELOW, least, in_register(key));
        }
    }
    emit_load(out, RAX, SPARE_REGISTER);
    if (ways > 1) {
        emit_arithmetic(out, CMP, RDX, in_register(RCX));
        emit_load_if(out, IF_BELOW, RCX, in_register(RDX));
    }
    emit_with(AND, RCX, (1U << way_bits) - 1);
    emit_shift(out, SHIFT_LEFT, RCX, __builtin_ctz(sizeof(struct resident_line)));
    emit_arithmetic(out, ADD, place, in_register(RCX));
}

static void emit_doubt(void)
{
    emit_load(out, RCX, in_thread(CORE_OFFSET(burst.first_level_start)));
    emit_arithmetic(out, CMP, RCX, LINE_FIELD(place, stamp));
    uint8_t *is_sure = emit_forward(IF_BELOW);
    emit_load(out, RCX, QUEUED_BYTES);
    emit_with(SUB, RCX, sizeof(struct note));
    emit_arithmetic_constant(out, OR, NOTE_FIELD(subject), NOTE_IS_DOUBTFUL);
    aim_jump(is_sure, out->next);
}

static void emit_write_back(void)
{
    emit_compare_8(out, DIRTY_MARK(place), false);
    uint8_t *is_clean = emit_forward(IF_EQUAL);
    emit_arithmetic_constant_8(out, AND, DIRTY_MARK(place), false);
    emit_load(out, RDX, LINE_FIELD(place, address));
    emit_load(out, RCX, QUEUED_BYTES);
    emit_note(RDX);
    emit_store_constant(out, NOTE_FIELD(subject), NOTE_EVICTION);
    aim_jump(is_clean, out->next);
}

/* Notes the miss of the address in `value`, and gives its line the oldest way from `place` on. */
static void emit_replacement(void)
{
    emit_note(value);
    emit_store(out, NOTE_FIELD(subject), check);
    emit_oldest_way();
    if (simulation.has_bursts)
        emit_doubt();
    if (simulation.tracks_writes && kind != ACCESS_FETCH)
        emit_write_back();
    emit_load(out, RCX, in_register(value));
    emit_with(AND, RCX, -shape()->line_size);
    emit_store(out, LINE_FIELD(place, address), RCX);
}

/* Another line may have taken the hint. Leaves the line in rdx, and its set's first way. */
static void emit_search(const uint8_t *when_found)
{
    emit_first_way();
    emit_load(out, RDX, in_register(value));
    emit_with(AND, RDX, -shape()->line_size);
    if (shape()->ways > UNROLLED_WAYS) {
        const uint8_t *loop = emit_each_way();
        emit_arithmetic(out, CMP, RDX, indexed(LINE_FIELD(place, address), RCX, 0));
        emit_jump(out, IF_EQUAL, when_found);
        emit_next_way(loop);
        return;
    }
    for (uint32_t way = 0; way < shape()->ways; way++) {
        emit_arithmetic(out, CMP, RDX, line_field(place, way * sizeof(struct resident_line)));
        emit_jump(out, IF_EQUAL, when_found);
    }
}

/* Stamps the first line, and makes the check of the last byte, whose distance is in rdx. */
static void emit_crossing(const uint8_t *after_check)
{
    emit_load(out, value, in_register(RDX));
    emit_arithmetic(out, ADD, value, LINE_FIELD(place, address));
    emit_clock(RDX);
    emit_stamp(out, kind, place, RDX);
    emit_with(ADD, check, sizeof(struct line_check));
    emit_load_32(out, place, emit_hint_of(out, level_of(kind), place, value));
    emit_arithmetic(out, SUB, value, LINE_FIELD(place, address));
    emit_jump(out, ALWAYS, after_check);
}

static void emit_return(void)
{
    emit_load_signed_32(out, value, CHECK_FIELD(resume));
    emit_arithmetic(out, ADD, value, in_register(check));
    emit_clock(check);
    emit_unspill(out, RCX);
    emit_unspill(out, RDX);
    emit_jump_to(out, in_register(value));
}

/* Goes on from the first way of a set to the one that holds the line in rdx. */
static uint8_t *emit_finding(void)
{
    const uint8_t *next_way = out->next;
    emit_arithmetic(out, CMP, RDX, LINE_FIELD(place, address));
    uint8_t *is_found = emit_forward(IF_EQUAL);
    emit_with(ADD, place, sizeof(struct resident_line));
    emit_jump(out, ALWAYS, next_way);
    return is_found;
}

/* A plain miss runs straight through from the start, which it returns. */
static const uint8_t *emit_routine(void)
{
    const uint64_t line_size = shape()->line_size;
    const uint8_t *finding = out->next;
    uint8_t *is_found = emit_finding();
    const uint8_t *start = out->next += -(uintptr_t)out->next % ROUTINE_ALIGNMENT;
    emit_spill(out, RCX);
    emit_spill(out, RDX);
    const uint8_t *after_check = out->next;
    emit_with(CMP, value, line_size);
    uint8_t *is_hinted = emit_forward(IF_BELOW);
    emit_arithmetic(out, ADD, value, LINE_FIELD(place, address));
    emit_search(finding);

    emit_load(out, RDX, THREAD_FIELD(top));
    emit_arithmetic(out, CMP, RDX, in_thread(CORE_OFFSET(mirror.top)));
    uint8_t *has_moved = emit_forward(IF_NOT_EQUAL);
    emit_test_32(out, FRAME_FIELD(RDX, marks), FRAME_IS_MIRRORED);
    uint8_t *is_new_call = emit_forward(IF_EQUAL);
    const uint8_t *mirrored = out->next;
    uint8_t *is_full = emit_room_check();
    const uint8_t *with_room = out->next;
    emit_replacement();

    aim_jump(is_found, out->next);
    emit_store_32(out, emit_hint_of(out, level_of(kind), RCX, value), place);
    emit_with(AND, value, line_size - 1);
    aim_jump(is_hinted, out->next);
    emit_load_8(out, RDX, CHECK_FIELD(further));
    emit_arithmetic(out, ADD, RDX, in_register(value));
    emit_with(CMP, RDX, line_size);
    uint8_t *crosses = emit_forward(IF_NOT_BELOW);
    emit_return();

    aim_jump(crosses, out->next);
    emit_crossing(after_check);
    aim_jump(has_moved, out->next);
    aim_jump(is_new_call, out->next);
    emit_mirror_update(mirrored);
    aim_jump(is_full, out->next);
    emit_making_room(with_room);
    return start;
}

const uint8_t *miss_routine(enum access_kind access_kind, struct check_registers registers)
{
    kind = access_kind == ACCESS_WRITE && !simulation.tracks_writes ? ACCESS_READ : access_kind;
    value = registers.value;
    place = registers.place;
    check = registers.clock;
    uint32_t *offset = &routines[code_cache.hot.owner != NULL][kind][value][place][check];
    if (*offset == 0) {
        out->owner = code_cache.hot.owner;
        *offset = (uint32_t)(emit_routine() - code_cache.start);
        out->owner = NULL;
    }
    return code_cache.start + *offset;
}

void forget_miss_routines(void)
{
    __builtin_memset(routines, 0, sizeof routines);
}
