#include "analysis/loops/diagnosis.h"

#include <stdlib.h>

#include "analysis/loops/changes.h"
#include "analysis/loops/pass.h"
#include "analysis/measure/executions.h"
#include "support/array.h"
#include "symbols/arithmetic.h"

#define ATTACHMENT "diagnoses"

/* Keeps the last function, as its loops are mostly asked about together. */
struct diagnoser {
    struct observed_code code;
    struct flow_graph graph;
    struct nest nest;
    struct id_map moves; /* See find_outer_moves. */
    struct id_map returning;
    struct id_map index; /* Of `diagnoses`, by the loop's header. */
    GPtrArray *diagnoses;
};

static void destroy_diagnosis(void *pointer)
{
    struct diagnosis *diagnosis = pointer;
    g_free(diagnosis->accesses);
    g_free(diagnosis->calls);
    g_free(diagnosis);
}

static void forget_function(struct diagnoser *diagnoser)
{
    nest_deinit(&diagnoser->nest);
    diagnoser->nest = (struct nest){0};
    flow_graph_deinit(&diagnoser->graph);
    id_map_deinit(&diagnoser->moves);
}

static void diagnoser_destroy(void *pointer)
{
    struct diagnoser *diagnoser = pointer;
    forget_function(diagnoser);
    id_map_deinit(&diagnoser->returning);
    id_map_deinit(&diagnoser->index);
    g_ptr_array_unref(diagnoser->diagnoses);
    g_free(diagnoser);
}

static struct diagnoser *diagnoser_of(const struct profile *profile)
{
    struct diagnoser *diagnoser = profile_attachment(profile, ATTACHMENT);
    if (diagnoser)
        return diagnoser;
    diagnoser = g_new0(struct diagnoser, 1);
    diagnoser->code =
        (struct observed_code){.profile = profile, .returning = &diagnoser->returning};
    diagnoser->diagnoses = g_ptr_array_new_with_free_func(destroy_diagnosis);
    profile_attach((struct profile *)profile, ATTACHMENT, diagnoser, diagnoser_destroy);
    return diagnoser;
}

/* The loop's id in the diagnoser's nest, or NO_ID. */
static uint32_t find_in_nest(struct diagnoser *diagnoser, const struct loop *loop)
{
    struct observed_code *code = &diagnoser->code;
    if (code->extent.module != loop->module ||
        flow_graph_block_at(&diagnoser->graph, loop->header) == NO_ID) {
        forget_function(diagnoser);
        if (!find_extents(code, loop->module, loop->header) ||
            !flow_graph_init(&diagnoser->graph, code))
            return NO_ID;
        nest_init(&diagnoser->nest, &diagnoser->graph);
    }
    uint32_t block = flow_graph_block_at(&diagnoser->graph, loop->header);
    return block == NO_ID ? NO_ID : diagnoser->nest.block_loops[block];
}

/* Counts the bytes that it and its like touch within one stride, as unrolled code has many. */
static bool is_dense(const struct pass *pass, const struct transfer *transfer, int64_t stride)
{
    enum {
        LONGEST_DENSE_STRIDE = 1024
    };
    if (stride < -LONGEST_DENSE_STRIDE || stride > LONGEST_DENSE_STRIDE)
        return false;
    int64_t length = llabs(stride), used = 0;
    bool is_used[LONGEST_DENSE_STRIDE] = {0};
    const struct value *address = &pass->values[transfer->address];
    for (const struct transfer *other = pass->transfers;
         other < pass->transfers + pass->transfer_count && 2 * used < length; other++) {
        const struct value *next = &pass->values[other->address];
        for (int64_t byte = 0; byte < other->size && values_are_alike(address, next); byte++) {
            bool *flag = &is_used[(next->constant % length + length + byte) % length];
            used += !*flag;
            *flag = true;
        }
    }
    return 2 * used >= length;
}

static enum walk_kind walk_of(const struct pass *pass, const struct transfer *transfer,
                              struct change change)
{
    if (change.kind == CHANGE_CONSTANT)
        return is_dense(pass, transfer, change.amount) ? WALK_CONTIGUOUS : WALK_STRIDED;
    return change.kind == CHANGE_RUN_TIME    ? WALK_RUN_TIME_STRIDE
           : change.kind == CHANGE_IRREGULAR ? WALK_IRREGULAR
                                             : WALK_INDIRECT;
}

static void count_array(const struct pass *pass, const struct transfer *transfer,
                        struct diagnosis *diagnosis)
{
    bool is_first = true, is_first_store = transfer->is_store;
    for (const struct transfer *other = pass->transfers;
         other < transfer && (is_first || is_first_store); other++) {
        bool is_same =
            values_are_alike(&pass->values[other->address], &pass->values[transfer->address]);
        is_first &= !is_same;
        is_first_store &= !(is_same && other->is_store);
    }
    diagnosis->arrays += is_first;
    diagnosis->written_arrays += is_first_store;
}

static void list_accesses(const struct diagnoser *diagnoser, const struct pass *pass, uint32_t loop,
                          struct diagnosis *diagnosis)
{
    for (const struct transfer *transfer = pass->transfers;
         transfer < pass->transfers + pass->transfer_count; transfer++) {
        uint64_t address = diagnoser->graph.instructions[transfer->instruction].address;
        struct change change = change_of(pass, transfer->address);
        if (change.kind == CHANGE_NONE ||
            diagnoser->nest.block_loops[flow_graph_block_at(&diagnoser->graph, address)] != loop)
            continue;
        struct access access = {address,
                                walk_of(pass, transfer, change),
                                change.amount,
                                transfer->size,
                                transfer->is_store,
                                {0}};
        diagnosis->walks[access.walk]++;
        count_array(pass, transfer, diagnosis);
        array_append(diagnosis->accesses, diagnosis->access_count, access);
    }
}

static uint64_t move_key(const struct diagnoser *diagnoser, uint32_t loop, uint64_t address)
{
    return id_pair(loop, (uint32_t)(address - diagnoser->graph.instructions[0].address));
}

/* Notes how `loop` moves the accesses of its inner loops, and returns that for those not noted. */
static enum outer_move find_outer_moves(struct diagnoser *diagnoser, uint32_t loop)
{
    uint32_t known = id_map_find(&diagnoser->moves, id_pair(loop, NO_ID));
    if (known != NO_ID)
        return known;
    struct pass pass;
    bool is_followed =
        pass_init(&pass, &diagnoser->code, &diagnoser->graph, &diagnoser->nest, loop);
    if (is_followed)
        find_changes(&pass);
    for (uint32_t id = 0; is_followed && id < pass.transfer_count; id++) {
        const struct transfer *transfer = &pass.transfers[id];
        struct change change = change_of(&pass, transfer->address);
        if (change.kind != CHANGE_NONE)
            id_map_intern(&diagnoser->moves,
                          move_key(diagnoser, loop,
                                   diagnoser->graph.instructions[transfer->instruction].address),
                          walk_of(&pass, transfer, change) == WALK_CONTIGUOUS ? OUTER_CONTIGUOUS
                                                                              : OUTER_JUMPS);
    }
    pass_deinit(&pass);
    return id_map_intern(&diagnoser->moves, id_pair(loop, NO_ID),
                         is_followed ? OUTER_STAYS : OUTER_JUMPS);
}

static void look_outwards(struct diagnoser *diagnoser, uint32_t loop, struct access *access)
{
    for (int level = 0;
         level < OUTER_LEVELS && (loop = diagnoser->nest.loops[loop].parent) != NO_ID; level++) {
        enum outer_move usual = find_outer_moves(diagnoser, loop);
        uint32_t move = id_map_find(&diagnoser->moves, move_key(diagnoser, loop, access->address));
        access->outer_moves[level] = move == NO_ID ? usual : move;
    }
}

static void count_work(const struct diagnoser *diagnoser, const struct visit *visit,
                       struct diagnosis *diagnosis)
{
    const struct block *block = &diagnoser->graph.blocks[visit->block];
    for (uint32_t id = block->first; id < block->end; id++) {
        const struct instruction *instruction = &diagnoser->graph.instructions[id];
        struct step step = instruction_step(instruction);
        struct arithmetic arithmetic = instruction_arithmetic(instruction);
        diagnosis->scalar_count += arithmetic.operations > 0 && arithmetic.vector_bits == 0;
        diagnosis->vector_count += arithmetic.vector_bits > 0;
        diagnosis->vector_bits = MAX(diagnosis->vector_bits, arithmetic.vector_bits);
        diagnosis->divisions += step.action == ACTION_FLOAT_DIVIDE;
        diagnosis->square_roots += step.action == ACTION_FLOAT_ROOT;
        diagnosis->integer_divisions += step.action == ACTION_DIVIDE;
        if (step.action == ACTION_CALL)
            array_append(diagnosis->calls, diagnosis->call_count,
                         (struct loop_call){instruction->address,
                                            profile_called_symbol(diagnoser->code.profile,
                                                                  diagnoser->code.extent.module,
                                                                  instruction->address),
                                            visit->chance < 0.999});
    }
}

static void count_branches(const struct pass *pass, struct diagnosis *diagnosis)
{
    double tests = 0;
    for (const struct visit *visit = pass->visits; visit < pass->visits + pass->visit_count;
         visit++) {
        struct change change = change_of(pass, visit->flags);
        if (visit->ways_on > 1) {
            bool is_fixed = change.kind == CHANGE_NONE && visit->ways_on == 2;
            diagnosis->branches += !is_fixed;
        }
        tests += visit->leaves ? visit->chance : 0;
        diagnosis->may_end_early |= visit->leaves && change.kind == CHANGE_BY_DATA;
    }
    for (const struct symbol *symbol = pass->symbols; symbol < pass->symbols + pass->symbol_count;
         symbol++)
        diagnosis->chooses_by_data |= symbol->action == ACTION_SELECT &&
                                      symbol->operand_count > 2 &&
                                      change_of(pass, symbol->operands[2]).kind == CHANGE_BY_DATA;
    /* The compiler may copy the loop's test to the end of each path. */
    diagnosis->may_end_early |= tests > 1.001;
}

/* A function is built for one kind of processor throughout, so the loop need not show it. */
static bool is_built_for_baseline(const struct flow_graph *graph, uint32_t start)
{
    for (uint32_t count = 0; count < graph->instruction_count; count++) {
        struct step step =
            instruction_step(&graph->instructions[(start + count) % graph->instruction_count]);
        if (step.target.kind == TERM_NUMBER && step.target.base >= FIRST_FLOAT_REGISTER)
            return step.is_baseline;
    }
    return false;
}

static void read_pass(struct diagnoser *diagnoser, const struct pass *pass, uint32_t loop,
                      struct diagnosis *diagnosis)
{
    diagnosis->is_innermost = diagnoser->nest.loops[loop].is_innermost;
    for (const struct cell *cell = pass->cells; cell < pass->cells + pass->cell_count; cell++) {
        diagnosis->inductions += is_induction(pass, cell);
        diagnosis->wrapping_counters += is_wrapping_counter(pass, cell);
    }
    for (uint32_t visit = 0; visit < pass->visit_count; visit++)
        count_work(diagnoser, &pass->visits[visit], diagnosis);
    diagnosis->is_baseline = is_built_for_baseline(
        &diagnoser->graph, diagnoser->graph.blocks[diagnoser->nest.loops[loop].header].first);
    count_branches(pass, diagnosis);
    diagnosis->dependences = find_dependences(pass);
    list_accesses(diagnoser, pass, loop, diagnosis);
    bool has_strides = diagnosis->walks[WALK_STRIDED] + diagnosis->walks[WALK_RUN_TIME_STRIDE] > 0;
    for (uint32_t index = 0; has_strides && index < diagnosis->access_count; index++)
        look_outwards(diagnoser, loop, &diagnosis->accesses[index]);
}

const struct diagnosis *diagnose_loop(const struct profile *profile, const struct loop *loop)
{
    struct diagnoser *diagnoser = diagnoser_of(profile);
    GPtrArray *all = diagnoser->diagnoses;
    uint32_t id =
        id_map_intern(&diagnoser->index, address_key(loop->module, loop->header), all->len);
    if (id < all->len)
        return all->pdata[id];
    struct diagnosis *diagnosis = g_new0(struct diagnosis, 1);
    g_ptr_array_add(all, diagnosis);
    uint32_t nested = find_in_nest(diagnoser, loop);
    if (nested == NO_ID)
        return diagnosis;
    struct pass pass;
    diagnosis->is_known =
        pass_init(&pass, &diagnoser->code, &diagnoser->graph, &diagnoser->nest, nested);
    if (diagnosis->is_known) {
        find_changes(&pass);
        read_pass(diagnoser, &pass, nested, diagnosis);
    }
    pass_deinit(&pass);
    return diagnosis;
}

uint32_t processor_vector_bits(const struct profile *profile)
{
    uint32_t least = profile->process_count ? UINT32_MAX : 0;
    for (uint32_t id = 0; id < profile->process_count; id++)
        least = MIN(least, profile->processes[id].vector_bits);
    return least;
}
