#include "exact/simulation/x86_64/cache_code.h"

#include "exact/simulation/x86_64/miss_code.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/routes.h"
#include "exact/translator/x86_64/loans.h"

enum {
    USUAL_ALIGNMENT = 16 /* Of the stack and the heap, so that smaller runs seldom cross lines. */
};

_Static_assert(UINT16_MAX / MOMENTS_PER_INSTRUCTION > ROUTE_LIMIT * POSITION_LIMIT,
               "A struct line_check has 16 bits for any moment of a trace.");

/* What the checks borrow. They keep a register until the program needs it. */
enum role {
    VALUE, /* An address. */
    PLACE, /* Its line's. */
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
    struct check_registers registers;
    bool has_saved_flags;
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

static void emit_set_clock(const struct writer *writer, unsigned moment)
{
    const enum gpr clock = writer->registers.clock;
    if (scratch.moment == 0) {
        struct operand stamp = at(NO_REGISTER, moment);
        stamp.index = clock;
        stamp.scale_shift = MOMENT_SHIFT;
        emit_load(writer->out, clock, event_operand(EVENT_INSTRUCTIONS));
        emit_lea(writer->out, clock, stamp);
    } else if (moment != scratch.moment) {
        emit_lea(writer->out, clock, at(clock, (int64_t)moment - scratch.moment));
    }
    scratch.moment = moment;
}

static bool has_one_set(enum access_kind kind)
{
    return simulation.shapes[level_of(kind)].set_mask == 0;
}

/* In one set, the second line of an access must be newer than its first. */
static void emit_second_moment(const struct writer *writer, struct access_run *run)
{
    if (has_one_set(run->accesses->kind)) {
        emit_set_clock(writer, scratch.moment + 1);
        run->checks[1].moment = scratch.moment;
    }
}

static bool is_fixed(struct operand address)
{
    return address.base == NO_REGISTER && address.index == NO_REGISTER;
}

static void emit_address(const struct writer *writer, struct operand address, int32_t offset)
{
    struct emitter *out = writer->out;
    const enum gpr value = writer->registers.value;
    bool is_thread_local = address.segment == SEGMENT_FS;
    address.segment = SEGMENT_NONE;
    if (writer->has_saved_flags && (address.base == RAX || address.index == RAX)) {
        emit_load(out, value, THREAD_FIELD(machine.spills[RAX]));
        address.base = address.base == RAX ? value : address.base;
        address.index = address.index == RAX ? value : address.index;
    }
    bool takes_offset = is_fixed(address) || fits_32_bits(address.displacement + offset);
    address.displacement += takes_offset ? offset : 0;
    if (is_fixed(address))
        emit_constant(out, value, (uint64_t)address.displacement);
    else
        emit_lea(out, value, address);
    if (!takes_offset)
        emit_lea(out, value, at(value, offset));
    if (is_thread_local)
        emit_arithmetic(out, ADD, value, in_thread(CORE_OFFSET(thread_pointer)));
}

/* Follows the comparison. If that `fails`, the checked byte lies `offset` after what was compared.
 */
static void emit_outcome(const struct writer *writer, struct line_check *check,
                         enum access_kind kind, enum condition fails, int32_t offset)
{
    const struct check_registers registers = writer->registers;
    const uint8_t *routine = miss_routine(kind, registers);
    struct emitter *cold = &code_cache.cold;
    emit_jump(writer->out, fails, cold->next);
    if (offset > 0)
        emit_arithmetic_constant(cold, ADD, in_register(registers.value), offset);
    emit_lea(cold, registers.clock, nearby(check));
    emit_jump(cold, ALWAYS, routine);
    check->resume = (int32_t)(writer->out->next - (uint8_t *)check);
    emit_stamp(writer->out, kind, registers.place, registers.clock);
}

/* Of the run that begins at `low` after the address. */
static void emit_line_check(const struct writer *writer, struct line_check *check,
                            enum access_kind kind, struct operand address, int32_t low)
{
    struct emitter *out = writer->out;
    const enum gpr value = writer->registers.value, place = writer->registers.place;
    emit_address(writer, address, low + check->offset);
    emit_load_32(out, place, emit_hint_of(out, CACHE_D1, place, value));
    emit_arithmetic(out, SUB, value, LINE_FIELD(place, address));
    emit_arithmetic_constant(out, CMP, in_register(value),
                             (int32_t)(simulation.shapes[CACHE_D1].line_size - check->further));
    emit_outcome(writer, check, kind, IF_NOT_BELOW, 0);
}

/* Of a run whose start is known now, from the line of `unchecked` on. */
static void emit_fixed_checks(const struct writer *writer, struct access_run *run, uint64_t start,
                              uint64_t unchecked)
{
    const enum access_kind kind = run->accesses->kind;
    const struct cache_shape *shape = &simulation.shapes[level_of(kind)];
    const enum gpr value = writer->registers.value, place = writer->registers.place;
    for (struct line_check *check = run->checks; check < run->checks + 2; check++) {
        const uint64_t byte = start + check->offset, line = byte & -shape->line_size;
        if (byte < unchecked)
            continue;
        unchecked = line + shape->line_size;
        if (check > run->checks)
            emit_second_moment(writer, run);
        emit_load_32(writer->out, place,
                     in_thread(CORE_OFFSET(caches.hints[level_of(kind)][hint_of(shape, line)])));
        emit_constant(writer->out, value, line);
        emit_arithmetic(writer->out, SUB, value, LINE_FIELD(place, address));
        emit_outcome(writer, check, kind, IF_NOT_EQUAL, (int32_t)(byte - line));
    }
}

static struct access_run *create_run(const struct writer *writer, const struct access *accesses,
                                     unsigned count, unsigned size)
{
    struct access_run *run = code_cache_data(sizeof *run + count * sizeof *accesses);
    run->checks[0] = (struct line_check){.moment = scratch.moment};
    run->checks[1] = (struct line_check){.moment = scratch.moment, .offset = size - 1};
    run->block = writer->site->block;
    for (unsigned index = 0; index < count; index++) {
        run->accesses[index] = accesses[index];
        run->accesses[index].is_easy = !needs_more_than_mirror(run->block);
    }
    return run;
}

static void emit_fetch_check(const struct writer *writer, const struct fetch *fetch)
{
    if (fetch->moment > 0)
        emit_set_clock(writer, fetch->moment);
    emit_fixed_checks(writer, create_run(writer, &fetch->access, 1, access_size(&fetch->access)),
                      fetch->address, fetch->unchecked);
}

static void emit_check(const struct writer *writer, const struct check *check,
                       const struct access *accesses)
{
    const struct operand address = check->address;
    const unsigned size = (unsigned)(check->high - check->low);
    emit_set_clock(writer, check->moment);
    struct access_run *run = create_run(writer, accesses, check->count, size);
    struct line_check *first = &run->checks[0], *last = &run->checks[1];
    if (is_fixed(address) && !address.segment) {
        emit_fixed_checks(writer, run, (uint64_t)(address.displacement + check->low), 0);
    } else if ((check->may_cross && size > USUAL_ALIGNMENT) ||
               (size > 1 && has_one_set(accesses->kind))) {
        emit_line_check(writer, first, accesses->kind, address, check->low);
        emit_second_moment(writer, run);
        emit_line_check(writer, last, accesses->kind, address, check->low);
    } else {
        first->further = last->offset;
        emit_line_check(writer, first, accesses->kind, address, check->low);
        last->resume = first->resume - (int32_t)sizeof *first;
    }
}

static void emit_batch(const struct site *site, const struct plan *plan, const struct batch *batch)
{
    const struct check *checks = &plan->checks[batch->first_check];
    unsigned addressing = 0;
    for (const struct check *check = checks; check < checks + batch->check_count; check++)
        addressing |= 1U << check->address.base | 1U << check->address.index;
    repay(site, addressing);

    struct writer writer = {site->out, site, .has_saved_flags = site->flags_are_live};
    writer.registers.clock = borrow(site, plan, CLOCK, addressing);
    writer.registers.value = borrow(site, plan, VALUE, addressing);
    writer.registers.place = borrow(site, plan, PLACE, addressing);
    if (writer.has_saved_flags) {
        emit_spill(site->out, RAX);
        emit_save_flags(site->out);
    }
    if (scratch.moment == 0)
        emit_set_clock(&writer, batch->check_count > 0 ? checks->moment
                                                       : moment_of(site->block, site->index));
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
