#include "exact/simulation/x86_64/branch_code.h"

#include "exact/runtime/failure.h"
#include "exact/translator/code_cache.h"

struct branch {
    struct branch *next;
    uint64_t address;
    uint32_t miss_slot;
    uint8_t index;
    bool is_indirect;
};

static struct branch **first_branches; /* By block index. */

void branches_init(void)
{
    first_branches = must_map(BLOCK_LIMIT * sizeof *first_branches);
}

void note_branch(const struct site *site, const struct effects *effects)
{
    static struct branch **last_link;
    if (site->index == 0 && !site->is_stub) {
        last_link = &first_branches[block_index(site->block)];
        *last_link = NULL;
    }
    enum instruction_kind kind = site->instruction->kind;
    bool is_indirect = kind == INSTRUCTION_INDIRECT_JUMP || kind == INSTRUCTION_INDIRECT_CALL;
    if (!is_indirect && kind != INSTRUCTION_BRANCH && kind != INSTRUCTION_COUNTED_BRANCH &&
        !effects->is_retried)
        return;
    site_charge(site, is_indirect ? simulation.indirects : simulation.conditionals, 1);
    unsigned event = is_indirect ? simulation.indirect_misses : simulation.conditional_misses;
    struct branch *branch = *last_link = code_cache_record(sizeof *branch);
    *branch = (struct branch){
        NULL, site->instruction->address,
        counter_create((struct counter){COUNTER_SELF, event, .place = site_place(site)}),
        site->index, is_indirect};
    last_link = &branch->next;
}

static const struct branch *first_branch(const struct path *path)
{
    return path->length > 0 ? first_branches[block_index(path->block)] : NULL;
}

static bool is_on_path(const struct branch *branch, const struct path *path)
{
    return branch && branch->index < path->length && (!branch->is_indirect || path->target);
}

static bool is_taken(const struct branch *branch, const struct path *path)
{
    return branch->index + 1 == path->length && path->exit && path->exit->kind == EXIT_JUMP;
}

void simulate_predictions(struct thread *thread, const struct path *path)
{
    struct predictor *predictor = &core_of(thread)->predictor;
    for (const struct branch *branch = first_branch(path); is_on_path(branch, path);
         branch = branch->next) {
        if (branch->is_indirect
                ? indirect_is_mispredicted(predictor, branch->address, path->target->address)
                : conditional_is_mispredicted(predictor, branch->address, is_taken(branch, path)))
            count_event(thread, branch->miss_slot, 1);
    }
}

static void emit_miss(struct emitter *cold, const struct branch *branch, const uint8_t *resume)
{
    emit_arithmetic_constant(cold, ADD, counter_operand(branch->miss_slot), 1);
    emit_arithmetic_constant(cold, ADD, event_operand(counter_meaning(branch->miss_slot)->event),
                             1);
    emit_jump(cold, ALWAYS, resume);
}

/* rcx holds the history. A counter that is saturated the right way needs nothing. */
static void emit_conditional(struct emitter *out, const struct branch *branch, bool taken)
{
    struct emitter *cold = &code_cache.cold;
    struct operand counter =
        in_thread(CORE_OFFSET(predictor.counters[branch->address % BRANCH_ROWS]));
    counter.base = RCX;
    emit_compare_8(out, counter, taken ? SATURATED : 0);
    emit_jump(out, IF_NOT_EQUAL, cold->next);
    emit_arithmetic_constant_8(cold, taken ? ADD : SUB, counter, 1);
    emit_compare_8(cold, counter, taken ? PREDICTS_TAKEN + 1 : PREDICTS_TAKEN - 1);
    emit_jump(cold, taken ? IF_NOT_BELOW : IF_BELOW, out->next);
    emit_miss(cold, branch, out->next);

    struct operand shifted = at(RCX, taken);
    shifted.index = RCX;
    emit_lea(out, RCX, shifted);
    emit_arithmetic_constant(out, AND, in_register(RCX), HISTORIES - 1);
}

static void emit_indirect(struct emitter *out, const struct branch *branch, uint64_t target)
{
    struct operand predicted =
        in_thread(CORE_OFFSET(predictor.targets[branch->address % TARGET_ROWS]));
    emit_constant(out, RCX, target);
    emit_arithmetic(out, CMP, RCX, predicted);
    emit_jump(out, IF_NOT_EQUAL, code_cache.cold.next);
    emit_store(&code_cache.cold, predicted, RCX);
    emit_miss(&code_cache.cold, branch, out->next);
}

void emit_predictions(struct emitter *out, const struct path *path)
{
    const struct branch *branch = first_branch(path);
    if (is_on_path(branch, path) && !branch->is_indirect) {
        emit_load(out, RCX, in_thread(CORE_OFFSET(predictor.history)));
        for (; is_on_path(branch, path) && !branch->is_indirect; branch = branch->next)
            emit_conditional(out, branch, is_taken(branch, path));
        emit_store(out, in_thread(CORE_OFFSET(predictor.history)), RCX);
    }
    if (is_on_path(branch, path))
        emit_indirect(out, branch, path->target->address);
}
