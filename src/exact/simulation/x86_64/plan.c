#include "exact/simulation/x86_64/plan.h"

enum {
    LOOKBACK_LIMIT = 16 /* In checks. */
};

/* How far each register has moved by constants, since the engine started. */
struct steps {
    int64_t of[GPR_COUNT + 1];
};

struct planner {
    struct plan *plan;
    const struct site *first;
    unsigned length; /* Without the stub. */
    struct batch *batch;
    unsigned changed;    /* Registers that have been written since the batch. */
    unsigned addressing; /* Registers in the batch's addresses. */
    struct steps steps_at_batch;
    bool shares_sets; /* A fetch of the stretch does, with an earlier one. */
};

/* What is known of the block so far, or of the trace up to it. */
static struct {
    uint64_t lines[2 * POSITION_LIMIT]; /* Of code, left as the newest of their sets. */
    unsigned line_count;
    bool has_forgotten_lines;
    uint32_t values[GPR_COUNT + 1], value_count;
    struct steps steps;
    struct check last_check; /* Its count is 0 if there is none. */
} trace;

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
    planner->steps_at_batch = trace.steps;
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

static bool have_same_form(const struct operand *one, const struct operand *other)
{
    return one->base == other->base && one->index == other->index &&
           one->scale_shift == other->scale_shift && one->segment == other->segment &&
           one->has_short_address == other->has_short_address;
}

static int64_t moved_by(const struct steps *steps, const struct operand *address)
{
    return steps->of[address->base] + steps->of[address->index] * (1 << address->scale_shift);
}

static struct symbolic_address symbol_of(const struct operand *address)
{
    return (struct symbolic_address){trace.values[address->base], trace.values[address->index],
                                     address->displacement + moved_by(&trace.steps, address)};
}

static bool join(struct check *check, struct access *access, struct operand address)
{
    /* All lines of a run become dirty together. */
    if (simulation.tracks_writes && access->kind != access[-1].kind)
        return false;
    int64_t offset = address.displacement - check->address.displacement;
    int64_t low = offset < check->low ? offset : check->low;
    int64_t high = MAX(offset + access_size(access), check->high);
    if (!have_same_form(&address, &check->address) ||
        (uint64_t)(high - low) > MIN(simulation.shapes[CACHE_D1].line_size, LONGEST_RUN) ||
        simulation.shapes[CACHE_D1].set_mask == 0)
        return false;
    check->may_cross |= high - low > check->high - check->low;
    for (struct access *earlier = access - check->count; earlier < access; earlier++)
        earlier->offset += check->low - low;
    check->low = (int32_t)low;
    check->high = (int32_t)high;
    check->count++;
    access->offset = (uint8_t)(offset - low);
    return true;
}

static void add_access(struct planner *planner, unsigned position, unsigned index)
{
    struct plan *plan = planner->plan;
    const struct memory_use *use = &plan->effects[position].uses[index];
    struct operand address = use->address;
    address.displacement +=
        moved_by(&trace.steps, &address) - moved_by(&planner->steps_at_batch, &address);
    planner->addressing |= 1U << address.base | 1U << address.index;
    struct access *access = &plan->accesses[plan->access_count++];
    *access = access_of(use->kind, use->size, index_at(planner, position));
    if (planner->batch->check_count > 0 &&
        join(&plan->checks[plan->check_count - 1], access, address))
        return;
    plan->checks[plan->check_count++] =
        (struct check){.address = address,
                       .symbol = symbol_of(&use->address),
                       .high = (int32_t)access_size(access),
                       .moment = moment_of(planner->first->block, position) + 2 * index,
                       .first = plan->access_count - 1,
                       .count = 1,
                       .may_cross = access_size(access) > sizeof(uint64_t) && !use->is_aligned};
    planner->batch->check_count++;
}

/* Returns whether it was not the newest before. */
static bool make_newest(struct planner *planner, uint64_t line)
{
    const uint64_t set_mask = simulation.shapes[CACHE_I1].set_mask;
    if (trace.line_count == sizeof trace.lines / sizeof *trace.lines) {
        trace.line_count = 0;
        trace.has_forgotten_lines = true;
    }
    uint64_t *known = trace.lines;
    while (known < trace.lines + trace.line_count && ((*known ^ line) & set_mask) != 0)
        known++;
    if (known == trace.lines + trace.line_count)
        trace.line_count++;
    else if (*known == line)
        return false;
    else
        planner->shares_sets = true;
    *known = line;
    return true;
}

static void add_fetch(struct planner *planner, unsigned position)
{
    const struct instruction *instruction = instruction_at(planner, position);
    const unsigned shift = simulation.shapes[CACHE_I1].line_shift;
    const uint64_t last_line = (instruction_end(instruction) - 1) >> shift;
    const bool checks_first = make_newest(planner, instruction->address >> shift);
    if (!make_newest(planner, last_line) && !checks_first)
        return;
    planner->plan->fetches[planner->plan->fetch_count++] = (struct fetch){
        .access = access_of(ACCESS_FETCH, instruction->length, index_at(planner, position)),
        .address = instruction->address,
        .unchecked = checks_first ? instruction->address : last_line << shift,
        .moment = moment_of(planner->first->block, position)};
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
    for (unsigned index = first_fetch; index < plan->fetch_count; index++) {
        if (!planner->shares_sets && !trace.has_forgotten_lines)
            plan->fetches[index].moment = 0;
    }
}

/* Whether the distance between their addresses is known. */
static bool are_related(const struct check *one, const struct check *other)
{
    return one->symbol.base == other->symbol.base && one->symbol.index == other->symbol.index &&
           have_same_form(&one->address, &other->address);
}

/* Whether `outer` touches all the bytes of `inner`, and leaves them as that would. */
static bool covers(const struct plan *plan, const struct check *outer, const struct check *inner)
{
    const int64_t distance = inner->symbol.displacement - outer->symbol.displacement;
    return are_related(outer, inner) && distance + inner->low >= outer->low &&
           distance + inner->high <= outer->high &&
           !(simulation.tracks_writes && plan->accesses[inner->first].kind == ACCESS_WRITE);
}

static bool may_share_line(const struct check *one, const struct check *other)
{
    const int64_t distance = other->symbol.displacement - one->symbol.displacement;
    const int64_t gap = MAX(distance + other->low - one->high, one->low - other->high - distance);
    return !are_related(one, other) || gap + 1 < (int64_t)simulation.shapes[CACHE_D1].line_size;
}

/* The checks of a stretch that are needed: a range of the plan's. */
struct kept_checks {
    unsigned first, end;
    unsigned turn;                        /* Counts the stretch's checks, also those left out. */
    unsigned turns[PLANNED_ACCESS_LIMIT]; /* When each was last needed. */
};

/* A check brings at most one line into a set. So bytes that are touched again within fewer checks
 * than there are ways must hit, and no eviction between depends on their age. Their first check can
 * then store the later stamp, if no branch lies between. A check between that meets their line
 * overwrites that stamp with its own, which will do only if it is the newest.
 * Returns the kept check that can stand for `check`, or else `kept->end`. */
static unsigned find_stand_in(const struct plan *plan, const struct kept_checks *kept,
                              const struct check *check)
{
    for (unsigned index = kept->end; index-- > kept->first && kept->end - index < LOOKBACK_LIMIT;) {
        const struct check *earlier = &plan->checks[index];
        const unsigned age = kept->turn - kept->turns[index];
        if (age < simulation.shapes[CACHE_D1].ways &&
            earlier->high - earlier->low == check->high - check->low &&
            covers(plan, earlier, check))
            return index;
        if (age > 0 && may_share_line(earlier, check))
            break;
    }
    return kept->end;
}

static void drop_sure_hits(struct plan *plan, unsigned start, unsigned end, unsigned first_check)
{
    static struct kept_checks kept;
    if (simulation.shapes[CACHE_D1].set_mask == 0)
        return;
    kept.first = kept.end = first_check;
    for (unsigned position = start; position < end; position++) {
        struct batch *batch = &plan->batches[position];
        const struct check *check = &plan->checks[batch->first_check];
        const struct check *last = check + batch->check_count;
        for (batch->first_check = kept.end; check < last; check++) {
            if (trace.last_check.count > 0 && covers(plan, &trace.last_check, check))
                continue;
            trace.last_check = *check;
            const unsigned index = find_stand_in(plan, &kept, check);
            if (index == kept.end)
                plan->checks[kept.end++] = *check;
            plan->checks[index].moment = trace.last_check.moment;
            kept.turns[index] = ++kept.turn;
        }
        batch->check_count = kept.end - batch->first_check;
    }
    plan->check_count = kept.end;
}

static void follow_registers(struct planner *planner, const struct effects *effects)
{
    planner->changed |= effects->changed;
    if (effects->stepped != NO_REGISTER)
        trace.steps.of[effects->stepped] += effects->step;
    for (unsigned rest = effects->changed; rest != 0; rest &= rest - 1)
        trace.values[__builtin_ctz(rest)] = ++trace.value_count;
}

/* Plans from `start` through the next branch, and returns the position after it. */
static unsigned plan_stretch(struct planner *planner, unsigned start, unsigned end)
{
    struct plan *plan = planner->plan;
    const unsigned first_fetch = plan->fetch_count;
    unsigned first_check = plan->check_count, position = start, undropped = start;
    planner->batch = NULL;
    planner->shares_sets = false;
    for (bool goes_on = true; goes_on && position < end; position++) {
        const struct instruction *instruction = instruction_at(planner, position);
        const struct effects *effects = &plan->effects[position];
        add_fetch(planner, position);
        if (effects->has_lanes || is_repeated(instruction)) {
            drop_sure_hits(plan, undropped, position, first_check);
            undropped = position;
            first_check = plan->check_count;
            trace.last_check.count = 0;
            planner->batch = NULL;
        } else if (effects->use_count > 0 && (!planner->batch || (position < planner->length &&
                                                                  !can_tell(planner, effects)))) {
            open_batch(planner, position);
        }
        for (unsigned use = 0; planner->batch && use < effects->use_count; use++)
            add_access(planner, position, use);
        follow_registers(planner, effects);
        goes_on = instruction->kind != INSTRUCTION_BRANCH &&
                  instruction->kind != INSTRUCTION_COUNTED_BRANCH;
    }
    drop_sure_hits(plan, undropped, position, first_check);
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
    if (!first->block->deferred) {
        trace.line_count = trace.last_check.count = 0;
        trace.has_forgotten_lines = false;
    }
    for (unsigned position = 0; has_checks && position < end;)
        position = plan_stretch(&planner, position, end);
}
