#include "exact/simulation/x86_64/cache_code.h"

#include "exact/simulation/x86_64/miss_code.h"
#include "exact/translator/code_cache.h"

struct writer {
    struct emitter *out;
    const struct site *site;
    enum gpr value; /* An address, and then a stamp. */
    enum gpr entry; /* The offset of its entry in `recent`. */
    bool has_saved_flags;
    const uint8_t *miss_routine;
};

/* Unspilling a register and spilling it again is a chain of dependent steps, so batches take turns
 * among the registers, and leave alone those that the block needs, if they can. */
static enum gpr borrow(struct emitter *out, unsigned *forbidden, unsigned used)
{
    static unsigned turn;
    unsigned avoided = (uint16_t) ~(*forbidden | used) ? *forbidden | used : *forbidden;
    do
        turn = (turn + 1) % GPR_COUNT;
    while (avoided >> turn & 1);
    *forbidden |= 1U << turn;
    emit_spill(out, turn);
    return turn;
}

static struct operand recent_field(enum cache_level level, enum gpr entry, size_t offset)
{
    struct operand field = in_thread(CORE_OFFSET(caches[level].recent) + offset);
    field.base = entry;
    return field;
}

static void emit_stamp_value(const struct writer *writer, unsigned moment)
{
    struct operand stamp = at(NO_REGISTER, moment);
    stamp.index = writer->value;
    stamp.scale_shift = MOMENT_SHIFT;
    emit_load(writer->out, writer->value, event_operand(EVENT_INSTRUCTIONS));
    emit_lea(writer->out, writer->value, stamp);
}

/* Stores `value` as the stamp of the line whose entry's slot is at `slot`. */
static void emit_stamp(const struct writer *writer, enum cache_level level, struct operand slot)
{
    struct operand stamp = in_thread(CORE_OFFSET(caches[level].stamps));
    stamp.index = writer->entry;
    stamp.scale_shift = 3;
    emit_load_32(writer->out, writer->entry, slot);
    emit_store(writer->out, stamp, writer->value);
}

static bool is_fixed(struct operand address)
{
    return address.base == NO_REGISTER && address.index == NO_REGISTER;
}

static void emit_address(const struct writer *writer, struct emitter *out, struct operand address,
                         int32_t offset)
{
    bool is_thread_local = address.segment == SEGMENT_FS;
    address.segment = SEGMENT_NONE;
    if (writer->has_saved_flags && (address.base == RAX || address.index == RAX)) {
        emit_load(out, writer->value, THREAD_FIELD(machine.spills[RAX]));
        address.base = address.base == RAX ? writer->value : address.base;
        address.index = address.index == RAX ? writer->value : address.index;
    }
    bool takes_offset = is_fixed(address) || fits_32_bits(address.displacement + offset);
    address.displacement += takes_offset ? offset : 0;
    if (is_fixed(address))
        emit_constant(out, writer->value, (uint64_t)address.displacement);
    else
        emit_lea(out, writer->value, address);
    if (!takes_offset)
        emit_lea(out, writer->value, at(writer->value, offset));
    if (is_thread_local)
        emit_arithmetic(out, ADD, writer->value, in_thread(CORE_OFFSET(thread_pointer)));
}

/* Goes to the cold code that is emitted next, unless `size` bytes lie within one resident line. */
static void emit_line_check(const struct writer *writer, struct operand address, int32_t offset,
                            unsigned size, unsigned moment)
{
    struct emitter *out = writer->out;
    const struct cache_shape *shape = &simulation.shapes[CACHE_D1];
    emit_address(writer, out, address, offset);
    emit_load_32(out, writer->entry, in_register(writer->value));
    emit_shift(out, SHIFT_RIGHT, writer->entry, shape->line_shift - RECENT_LINE_SHIFT);
    emit_arithmetic_constant(out, AND, in_register(writer->entry),
                             (FIRST_LEVEL_LINE_LIMIT - 1) << RECENT_LINE_SHIFT);
    emit_arithmetic(out, SUB, writer->value,
                    recent_field(CACHE_D1, writer->entry, offsetof(struct recent_line, address)));
    emit_arithmetic_constant(out, CMP, in_register(writer->value),
                             (int32_t)(shape->line_size - size + 1));
    emit_jump(out, IF_NOT_BELOW, code_cache.cold.next);
    emit_stamp_value(writer, moment);
    emit_stamp(writer, CACHE_D1,
               recent_field(CACHE_D1, writer->entry, offsetof(struct recent_line, slot)));
}

/* The same for lines that are known now. The stamp is in `value`. */
static void emit_fixed_checks(const struct writer *writer, enum cache_level level, uint64_t start,
                              uint64_t end)
{
    const struct cache_shape *shape = &simulation.shapes[level];
    for (uint64_t line = start & -shape->line_size; line < end; line += shape->line_size) {
        size_t entry = recent_index(shape, line) * sizeof(struct recent_line);
        emit_compare_32(
            writer->out,
            recent_field(level, NO_REGISTER, entry + offsetof(struct recent_line, brief)),
            brief_address(line));
        emit_jump(writer->out, IF_NOT_EQUAL, code_cache.cold.next);
        emit_stamp(writer, level,
                   recent_field(level, NO_REGISTER, entry + offsetof(struct recent_line, slot)));
    }
}

/* The accesses' offsets, which may be negative, are from `address`. */
static void emit_slow_way(const struct writer *writer, const struct access *accesses,
                          unsigned count, struct operand address)
{
    struct access_run *run = code_cache_data(sizeof *run + count * sizeof *accesses);
    *run = (struct access_run){.block = writer->site->block, .resume = writer->out->next};
    int32_t low = 0;
    for (unsigned index = 0; index < count; index++)
        low = (int32_t)accesses[index].offset < low ? (int32_t)accesses[index].offset : low;
    for (unsigned index = 0; index < count; index++) {
        run->accesses[index] = accesses[index];
        run->accesses[index].offset -= low;
    }
    run->accesses[count - 1].ends_run = true;

    struct emitter *cold = &code_cache.cold;
    emit_address(writer, cold, address, low);
    emit_store(cold, in_thread(CORE_OFFSET(pending.address)), writer->value);
    emit_lea(cold, writer->value, nearby(run));
    emit_store(cold, in_thread(CORE_OFFSET(pending.run)), writer->value);
    emit_jump(cold, ALWAYS, writer->miss_routine);
}

static void emit_fetch_checks(const struct writer *writer, const struct access *fetches,
                              unsigned count)
{
    uint64_t block = writer->site->block->address, checked_until = 0;
    uint64_t line_size = simulation.shapes[CACHE_I1].line_size;
    emit_stamp_value(writer, fetches[0].moment);
    for (const struct access *fetch = fetches; fetch < fetches + count; fetch++) {
        uint64_t start = block + (uint64_t)(int32_t)fetch->offset, end = start + fetch->size;
        bool starts_in_last_line = checked_until - 1 - start < line_size;
        emit_fixed_checks(writer, CACHE_I1, starts_in_last_line ? checked_until : start, end);
        checked_until = (end + line_size - 1) & -line_size;
    }
    emit_slow_way(writer, fetches, count, at(NO_REGISTER, (int64_t)block));
}

static void emit_check(const struct writer *writer, const struct check *check,
                       const struct access *accesses)
{
    /* No other line of a set is touched during a run, so its first moment orders it rightly. */
    unsigned moment = accesses[0].moment;
    if (is_fixed(check->address) && !check->address.segment) {
        emit_stamp_value(writer, moment);
        emit_fixed_checks(writer, CACHE_D1, (uint64_t)(check->address.displacement + check->low),
                          (uint64_t)(check->address.displacement + check->high));
    } else if (check->may_cross) {
        emit_line_check(writer, check->address, check->low, 1, moment);
        emit_line_check(writer, check->address, check->high - 1, 1, moment);
    } else {
        emit_line_check(writer, check->address, check->low, (unsigned)(check->high - check->low),
                        moment);
    }
    emit_slow_way(writer, accesses, check->count, check->address);
}

void emit_cache_checks(const struct site *site, const struct plan *plan)
{
    const struct batch *batch = &plan->batches[site->index];
    if (batch->check_count == 0 && batch->fetch_count == 0)
        return;
    const struct check *checks = &plan->checks[batch->first_check];
    unsigned forbidden = 1U << RSP | 1U << RAX;
    for (const struct check *check = checks; check < checks + batch->check_count; check++)
        forbidden |= 1U << check->address.base | 1U << check->address.index;

    struct writer writer = {site->out, site, .has_saved_flags = site->flags_are_live,
                            .miss_routine = miss_routine()};
    writer.value = borrow(site->out, &forbidden, plan->used_registers);
    writer.entry = borrow(site->out, &forbidden, plan->used_registers);
    if (writer.has_saved_flags) {
        emit_spill(site->out, RAX);
        emit_save_flags(site->out);
    }
    if (batch->fetch_count > 0)
        emit_fetch_checks(&writer, &plan->fetches[batch->first_fetch], batch->fetch_count);
    for (const struct check *check = checks; check < checks + batch->check_count; check++)
        emit_check(&writer, check, &plan->accesses[check->first]);
    if (writer.has_saved_flags) {
        emit_restore_flags(site->out);
        emit_unspill(site->out, RAX);
    }
    emit_unspill(site->out, writer.entry);
    emit_unspill(site->out, writer.value);
}
