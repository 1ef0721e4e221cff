#include "exact/simulation/x86_64/plan.h"

struct planner {
    struct plan *plan;
    const struct site *first;
    unsigned length; /* Without the stub. */
    struct batch *batch;
    unsigned changed;             /* Registers that have been written since the batch. */
    unsigned addressing;          /* Registers in the batch's addresses. */
    int32_t steps[GPR_COUNT + 1]; /* How far each has moved since. */
};

/* Lines of code that the block, or the trace up to it, has left as the newest of their sets. */
static struct {
    uint64_t lines[2 * POSITION_LIMIT];
    unsigned count;
} fetched;

static const struct instruction *instruction_at(const struct planner *planner, unsigned position)
{
    return position < planner->length ? &planner->first->instruction[position]
                                      : &planner->first->stub[position - planner->length];
}

static unsigned index_at(const struct planner *planner, unsigned position)
{
    return position < planner->length ? position : planner->length - 1;
}

static void open_batch(struct planner *planner, unsigned position)
{
    planner->batch = &planner->plan->batches[index_at(planner, position)];
    planner->batch->first_check = planner->plan->check_count;
    planner->changed = planner->addressing = 0;
    for (unsigned gpr = 0; gpr < GPR_COUNT; gpr++)
        planner->steps[gpr] = 0;
}

static bool can_tell(const struct planner *planner, const struct effects *effects)
{
    /* The batch must be left some registers to borrow. */
    enum {
        MOST_ADDRESS_REGISTERS = 6
    };
    unsigned rest = planner->addressing & ~(1U << NO_REGISTER);
    for (unsigned count = 0; rest != 0 && count < MOST_ADDRESS_REGISTERS; count++)
        rest &= rest - 1;
    if (rest != 0)
        return false;
    for (unsigned index = 0; index < effects->use_count; index++) {
        const struct operand *address = &effects->uses[index].address;
        bool has_base_or_index = address->base != NO_REGISTER || address->index != NO_REGISTER;
        bool may_overflow = has_base_or_index && !fits_32_bits(2 * address->displacement);
        if (may_overflow || (planner->changed & (1U << address->base | 1U << address->index)))
            return false;
    }
    return true;
}

static bool join(struct check *check, struct access *access, struct operand address)
{
    /* All lines of a run become dirty together. */
    if (simulation.tracks_writes && access->kind != access[-1].kind)
        return false;
    int64_t offset = address.displacement - check->address.displacement;
    int64_t low = offset < check->low ? offset : check->low;
    int64_t high = offset + access->size > check->high ? offset + access->size : check->high;
    if (address.base != check->address.base || address.index != check->address.index ||
        address.scale_shift != check->address.scale_shift ||
        address.segment != check->address.segment ||
        address.has_short_address != check->address.has_short_address ||
        (uint64_t)(high - low) > simulation.shapes[CACHE_D1].line_size ||
        simulation.shapes[CACHE_D1].set_mask == 0)
        return false;
    check->may_cross |= high - low > check->high - check->low;
    check->low = (int32_t)low;
    check->high = (int32_t)high;
    check->count++;
    access->offset = (int16_t)offset;
    return true;
}

static void add_access(struct planner *planner, unsigned position, const struct memory_use *use)
{
    struct plan *plan = planner->plan;
    struct operand address = use->address;
    address.displacement += planner->steps[address.base] +
                            (int64_t)planner->steps[address.index] * (1 << address.scale_shift);
    planner->addressing |= 1U << address.base | 1U << address.index;
    struct access *access = &plan->accesses[plan->access_count++];
    *access = access_of(use->kind, use->size, index_at(planner, position));
    if (planner->batch->check_count > 0 &&
        join(&plan->checks[plan->check_count - 1], access, address))
        return;
    plan->checks[plan->check_count++] =
        (struct check){.address = address,
                       .high = access->size,
                       .moment = moment_of(planner->first->block, position, use->kind),
                       .first = plan->access_count - 1,
                       .count = 1,
                       .may_cross = access->size > sizeof(uint64_t) && !use->is_aligned};
    planner->batch->check_count++;
}

/* Returns whether it was not the newest before. */
static bool make_newest(uint64_t line)
{
    const uint64_t set_mask = simulation.shapes[CACHE_I1].set_mask;
    if (fetched.count == sizeof fetched.lines / sizeof *fetched.lines)
        fetched.count = 0;
    uint64_t *known = fetched.lines;
    while (known < fetched.lines + fetched.count && ((*known ^ line) & set_mask) != 0)
        known++;
    if (known == fetched.lines + fetched.count)
        fetched.count++;
    else if (*known == line)
        return false;
    *known = line;
    return true;
}

static void add_fetch(struct planner *planner, unsigned position)
{
    const struct instruction *instruction = instruction_at(planner, position);
    const unsigned shift = simulation.shapes[CACHE_I1].line_shift;
    const uint64_t last_line = (instruction_end(instruction) - 1) >> shift;
    const bool checks_first = make_newest(instruction->address >> shift);
    if (!make_newest(last_line) && !checks_first)
        return;
    planner->plan->fetches[planner->plan->fetch_count++] = (struct fetch){
        .access = access_of(ACCESS_FETCH, instruction->length, index_at(planner, position)),
        .address = instruction->address,
        .unchecked = checks_first ? instruction->address : last_line << shift,
        .moment = moment_of(planner->first->block, position, ACCESS_FETCH)};
}

/* Fetches can go anywhere in their stretch: best with other checks, and where the flags are dead.
 */
static void place_fetches(struct planner *planner, unsigned start, unsigned end,
                          unsigned first_fetch)
{
    struct plan *plan = planner->plan;
    unsigned best = start, best_score = 0;
    for (unsigned position = start; position < end && position < planner->length; position++) {
        unsigned score =
            plan->batches[position].check_count > 0 ? 2 : !planner->first->live_flags[position];
        if (score > best_score) {
            best = position;
            best_score = score;
        }
    }
    plan->batches[best].first_fetch = first_fetch;
    plan->batches[best].fetch_count = plan->fetch_count - first_fetch;
}

/* Plans from `start` through the next branch, and returns the position after it. */
static unsigned plan_stretch(struct planner *planner, unsigned start, unsigned end)
{
    unsigned first_fetch = planner->plan->fetch_count, position = start;
    planner->batch = NULL;
    for (bool goes_on = true; goes_on && position < end; position++) {
        const struct instruction *instruction = instruction_at(planner, position);
        const struct effects *effects = &planner->plan->effects[position];
        add_fetch(planner, position);
        if (effects->has_lanes || is_repeated(instruction)) {
            planner->batch = NULL;
        } else if (effects->use_count > 0 && (!planner->batch || (position < planner->length &&
                                                                  !can_tell(planner, effects)))) {
            open_batch(planner, position);
        }
        for (unsigned use = 0; planner->batch && use < effects->use_count; use++)
            add_access(planner, position, &effects->uses[use]);
        planner->changed |= effects->changed;
        planner->steps[effects->stepped] += effects->step;
        goes_on = instruction->kind != INSTRUCTION_BRANCH &&
                  instruction->kind != INSTRUCTION_COUNTED_BRANCH;
    }
    place_fetches(planner, start, position, first_fetch);
    return position;
}

void plan_block(struct plan *plan, const struct site *first, bool has_checks)
{
    struct planner planner = {.plan = plan, .first = first, .length = first->following_count + 1};
    unsigned end = planner.length + first->stub_length;
    plan->check_count = plan->access_count = plan->fetch_count = 0;
    plan->position_count = end;
    for (unsigned position = 0; position < end; position++) {
        plan->effects[position] = effects_of(instruction_at(&planner, position));
        plan->batches[position] = (struct batch){0};
    }
    if (!first->block->deferred)
        fetched.count = 0;
    for (unsigned position = 0; has_checks && position < end;)
        position = plan_stretch(&planner, position, end);
}
