#include "exact/simulation/x86_64/cache_code.h"

#include "exact/simulation/x86_64/miss_code.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/x86_64/loans.h"

enum {
    USUAL_ALIGNMENT = 16 /* Of the stack and the heap, so that smaller runs seldom cross lines. */
};

/* What the checks borrow. They keep a register until the program needs it. */
enum role {
    VALUE, /* An address. */
    PLACE, /* Its entry's. */
    CLOCK, /* The stamp of `moment`. */
    ROLES
};

static struct {
    enum gpr registers[ROLES];
    unsigned moment; /* 0 while the clock is not set. */
    unsigned used;   /* The registers that the program has used so far in the block or trace. */
} scratch;

struct writer {
    struct emitter *out;
    const struct site *site;
    enum gpr value, place, clock;
    bool has_saved_flags;
    const uint8_t *miss_routines[CACHE_LL];
};

static void repay(const struct site *site, unsigned registers)
{
    emit_repay_loans(site, registers);
    for (enum role role = 0; role < ROLES; role++) {
        if (registers >> scratch.registers[role] & 1)
            scratch.registers[role] = NO_REGISTER;
    }
    if (scratch.registers[CLOCK] == NO_REGISTER)
        scratch.moment = 0;
}

/* Of the `candidates`, the one that the program will need last. */
static enum gpr idlest(const struct plan *plan, unsigned position, unsigned candidates)
{
    for (; position < plan->position_count && (candidates & ~plan->effects[position].used);
         position++)
        candidates &= ~plan->effects[position].used;
    candidates &= candidates & ~scratch.used ? ~scratch.used : ~0U;
    const unsigned unsaved = candidates & (1U << R8 | 1U << R9 | 1U << R10 | 1U << R11);
    return 31 - __builtin_clz(unsaved ? unsaved : candidates);
}

static enum gpr borrow(const struct site *site, const struct plan *plan, enum role role,
                       unsigned forbidden)
{
    if (scratch.registers[role] == NO_REGISTER) {
        for (enum role other = 0; other < ROLES; other++)
            forbidden |= 1U << scratch.registers[other];
        scratch.registers[role] = idlest(plan, site->index, LENDABLE_REGISTERS & ~forbidden);
        emit_take_loan(site, scratch.registers[role]);
    }
    return scratch.registers[role];
}

/* Comes before a check, so that the slow way does not skip it. */
static void emit_set_clock(const struct writer *writer, unsigned moment)
{
    if (scratch.moment == 0) {
        struct operand stamp = at(NO_REGISTER, moment);
        stamp.index = writer->clock;
        stamp.scale_shift = MOMENT_SHIFT;
        emit_load(writer->out, writer->clock, event_operand(EVENT_INSTRUCTIONS));
        emit_lea(writer->out, writer->clock, stamp);
    } else if (moment != scratch.moment) {
        emit_lea(writer->out, writer->clock, at(writer->clock, (int64_t)moment - scratch.moment));
    }
    scratch.moment = moment;
}

static void emit_stamp(const struct writer *writer, const struct access *access, uint32_t entry,
                       enum gpr place)
{
    emit_store(writer->out, LINE_FIELD(level_of(access), entry, stamp, place), writer->clock);
    if (simulation.tracks_writes && access->kind == ACCESS_WRITE)
        emit_arithmetic_constant_8(writer->out, OR, DIRTY_BIT(entry, place), true);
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

/* Goes to `otherwise` unless `size` bytes lie within one resident line. Returns that jump. */
static uint8_t *emit_line_check(const struct writer *writer, const struct access *access,
                                struct operand address, int32_t offset, unsigned size,
                                const uint8_t *otherwise)
{
    struct emitter *out = writer->out;
    emit_address(writer, out, address, offset);
    emit_place(out, CACHE_D1, writer->place, writer->value);
    emit_arithmetic(out, SUB, writer->value,
                    LINE_FIELD(CACHE_D1, FIRST_ENTRY, address, writer->place));
    emit_arithmetic_constant(out, CMP, in_register(writer->value),
                             (int32_t)(simulation.shapes[CACHE_D1].line_size - size + 1));
    uint8_t *jump = emit_jump(out, IF_NOT_BELOW, otherwise);
    emit_stamp(writer, access, FIRST_ENTRY, writer->place);
    return jump;
}

static void emit_end_checks(const struct writer *writer, const struct check *check,
                            const struct access *accesses, const uint8_t *otherwise)
{
    emit_line_check(writer, accesses, check->address, check->low, 1, otherwise);
    emit_line_check(writer, accesses, check->address, check->high - 1, 1, otherwise);
}

/* The same for lines that are known now. */
static void emit_fixed_checks(const struct writer *writer, const struct access *access,
                              uint64_t start, uint64_t end)
{
    const enum cache_level level = level_of(access);
    const struct cache_shape *shape = &simulation.shapes[level];
    for (uint64_t line = start & -shape->line_size; line < end; line += shape->line_size) {
        const uint32_t entry = place_of(shape, line) / WORDS_PER_ENTRY;
        emit_constant(writer->out, writer->value, line);
        emit_arithmetic(writer->out, CMP, writer->value,
                        LINE_FIELD(level, entry, address, NO_REGISTER));
        emit_jump(writer->out, IF_NOT_EQUAL, code_cache.cold.next);
        emit_stamp(writer, access, entry, NO_REGISTER);
    }
}

static void emit_slow_way(const struct writer *writer, const struct check *check,
                          const struct access *accesses)
{
    struct access_run *run = code_cache_data(sizeof *run + check->count * sizeof *accesses);
    *run = (struct access_run){writer->site->block, writer->out->next, scratch.moment,
                               check->high - check->low - 1,
                               simulation.shapes[level_of(accesses)].line_size};
    for (unsigned index = 0; index < check->count; index++) {
        run->accesses[index] = accesses[index];
        run->accesses[index].offset = (int16_t)(accesses[index].offset - check->low);
    }
    struct emitter *cold = &code_cache.cold;
    emit_address(writer, cold, check->address, check->low);
    emit_store(cold, in_thread(CORE_OFFSET(pending.address)), writer->value);
    emit_lea(cold, writer->value, nearby(run));
    emit_store(cold, in_thread(CORE_OFFSET(pending.run)), writer->value);
    emit_jump(cold, ALWAYS, writer->miss_routines[level_of(accesses)]);
}

static void emit_fetch_check(const struct writer *writer, const struct fetch *fetch)
{
    const struct check check = {.address = at(NO_REGISTER, (int64_t)fetch->address),
                                .high = fetch->access.size,
                                .count = 1};
    emit_set_clock(writer, fetch->moment);
    emit_fixed_checks(writer, &fetch->access, fetch->unchecked,
                      fetch->address + fetch->access.size);
    emit_slow_way(writer, &check, &fetch->access);
}

static bool is_known(struct operand address)
{
    return is_fixed(address) && !address.segment;
}

static void emit_check(const struct writer *writer, const struct check *check,
                       const struct access *accesses)
{
    const struct operand address = check->address;
    const unsigned size = (unsigned)(check->high - check->low);
    const uint8_t *slow_way = code_cache.cold.next;
    uint8_t *failure = NULL;
    emit_set_clock(writer, check->moment);
    if (is_known(address)) {
        emit_fixed_checks(writer, accesses, (uint64_t)(address.displacement + check->low),
                          (uint64_t)(address.displacement + check->high));
    } else if (check->may_cross && size > USUAL_ALIGNMENT) {
        emit_end_checks(writer, check, accesses, slow_way);
    } else {
        failure = emit_line_check(writer, accesses, address, check->low, size, slow_way);
    }
    emit_slow_way(writer, check, accesses);

    /* Code that stays in use tells a crossing from a miss before it takes the slow way. */
    if (failure && check->may_cross && !writer->site->block->can_be_copied) {
        struct writer cold = *writer;
        cold.out = &code_cache.cold;
        aim_jump(failure, cold.out->next);
        emit_end_checks(&cold, check, accesses, slow_way);
        emit_jump(cold.out, ALWAYS, writer->out->next);
    }
}

static void emit_batch(const struct site *site, const struct plan *plan, const struct batch *batch)
{
    const struct check *checks = &plan->checks[batch->first_check];
    unsigned addressing = 0;
    bool needs_place = false;
    for (const struct check *check = checks; check < checks + batch->check_count; check++) {
        addressing |= 1U << check->address.base | 1U << check->address.index;
        needs_place |= !is_known(check->address);
    }
    repay(site, addressing);

    struct writer writer = {site->out, site, .has_saved_flags = site->flags_are_live,
                            .miss_routines = {miss_routine(CACHE_I1), miss_routine(CACHE_D1)}};
    writer.clock = borrow(site, plan, CLOCK, addressing);
    writer.value = borrow(site, plan, VALUE, addressing);
    writer.place = needs_place ? borrow(site, plan, PLACE, addressing) : NO_REGISTER;
    if (writer.has_saved_flags) {
        emit_spill(site->out, RAX);
        emit_save_flags(site->out);
    }
    for (unsigned index = 0; index < batch->fetch_count; index++)
        emit_fetch_check(&writer, &plan->fetches[batch->first_fetch + index]);
    for (const struct check *check = checks; check < checks + batch->check_count; check++)
        emit_check(&writer, check, &plan->accesses[check->first]);
    if (writer.has_saved_flags) {
        emit_restore_flags(site->out);
        emit_unspill(site->out, RAX);
    }
}

void emit_cache_checks(const struct site *site, const struct plan *plan)
{
    loans_begin_step(site);
    if (site->index == 0 && !site->block->deferred) {
        scratch.used = 0;
        repay(site, ~0U);
    }
    const struct batch *batch = &plan->batches[site->index];
    if (batch->check_count > 0 || batch->fetch_count > 0)
        emit_batch(site, plan, batch);

    const unsigned end = site->following_count > 0 ? site->index + 1 : plan->position_count;
    for (unsigned position = site->index; position < end; position++) {
        repay(site, plan->effects[position].used);
        scratch.used |= plan->effects[position].used;
    }
    /* Its rounds are added to the count of instructions at once. */
    if (is_repeated(site->instruction))
        scratch.moment = 0;
}
