#include "analysis/loops/flow_graph.h"

#include "analysis/loops/pieces.h"
#include "analysis/measure/executions.h"
#include "support/array.h"
#include "symbols/arithmetic.h"
#include "symbols/by_address.h"
#include "symbols/jump_table.h"

enum mark {
    MARK_EXECUTED = 1 << 0,
    MARK_TARGET = 1 << 1,
    MARK_DEAD_END = 1 << 2, /* It never goes on to the next. */
    MARK_PADDING = 1 << 3,
    MARK_HAS_TABLE = 1 << 4,
};

uint32_t flow_graph_instruction_at(const struct flow_graph *graph, uint64_t address)
{
    const struct instruction *found =
        last_up_to(graph->instructions, graph->instruction_count, address);
    return found && address - found->address < found->size ? (uint32_t)(found - graph->instructions)
                                                           : NO_ID;
}

uint32_t flow_graph_block_at(const struct flow_graph *graph, uint64_t address)
{
    uint32_t instruction = flow_graph_instruction_at(graph, address);
    if (instruction == NO_ID)
        return NO_ID;
    uint32_t low = 0, high = graph->block_count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (graph->blocks[middle].end <= instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the function at `address` has a way out, or may have for all that is known. */
static bool function_returns(const struct observed_code *code, uint64_t address)
{
    struct code_extent callee;
    if (!profile_extent_at(code->profile, code->extent.module, address, &callee))
        return true;
    struct code_reader reader = {profile_extent_code(code->profile, &callee), callee.start};
    bool returns = reader.code.size == 0;
    for (struct instruction next; !returns && instruction_read(&reader, &next);) {
        bool jumps = next.flow == FLOW_JUMP || next.flow == FLOW_BRANCH;
        returns = next.flow == FLOW_RETURN ||
                  (jumps && (next.target < callee.start || next.target >= callee.end));
    }
    return returns;
}

/* Code after a call that never returns belongs to another path, and would close false loops. */
static bool call_returns(const struct observed_code *code, const struct instruction *call)
{
    static const char *const patterns[] = {
        "abort",
        "exit",
        "_exit",
        "*longjmp*",
        "__stack_chk_fail",
        "__assert_fail",
        "__cxa_*throw*",
        "_Unwind_Resume",
        "_ZSt*__throw_*",
        "_ZSt9terminatev",
        "_gfortran_*error*",
        "_gfortran_stop_*",
    };
    const char *callee = profile_called_symbol(code->profile, code->extent.module, call->address);
    for (size_t index = 0; callee && index < G_N_ELEMENTS(patterns); index++) {
        if (g_pattern_match_simple(patterns[index], callee))
            return false;
    }
    uint64_t key = address_key(code->extent.module, call->target);
    uint32_t known = id_map_find(code->returning, key);
    return known != NO_ID
               ? known
               : id_map_intern(code->returning, key, function_returns(code, call->target));
}

/* Returns false if a counted address is inside an instruction: this is not the code that ran. */
static bool mark_observations(const struct flow_graph *graph, const struct observed_code *code,
                              uint8_t *marks)
{
    const struct profile *profile = code->profile;
    for (uint32_t index = 0; code->is_counted && index < code->location_count; index++) {
        uint64_t address = profile->locations[code->locations[index]].address;
        uint32_t id = flow_graph_instruction_at(graph, address);
        /* glibc jumps over the one-byte prefix of a locked instruction. */
        if (id == NO_ID || address > graph->instructions[id].address + 1)
            return false;
        marks[id] |= MARK_EXECUTED;
    }
    for (unsigned index = 0; code->jumps && index < code->jumps->len; index++) {
        const struct jump *jump = &profile->jumps[g_array_index(code->jumps, uint32_t, index)];
        uint32_t target =
            flow_graph_instruction_at(graph, profile->locations[jump->target].address);
        if (target != NO_ID)
            marks[target] |= MARK_TARGET;
    }
    return true;
}

/* A jump through a table, and an instruction that it can go to. */
struct table_case {
    uint32_t jump;
    uint32_t target;
};

static GArray *read_jump_tables(const struct flow_graph *graph, const struct observed_code *code,
                                uint8_t *marks)
{
    GArray *cases = g_array_new(false, false, sizeof(struct table_case));
    for (uint32_t id = 0; !code->jumps && id < graph->instruction_count; id++) {
        struct jump_table table;
        if (!is_computed_jump(&graph->instructions[id]) ||
            !find_jump_table(graph->instructions, id, &table))
            continue;
        struct byte_span entries = profile_code(code->profile, code->extent.module, table.address);
        for (uint32_t index = 0;
             entries.size / table.entry_size >= table.count && index < table.count; index++) {
            struct table_case next = {
                id,
                flow_graph_instruction_at(graph, jump_table_target(&table, entries.data, index))};
            if (next.target == NO_ID)
                continue;
            marks[id] |= MARK_HAS_TABLE;
            marks[next.target] |= MARK_TARGET;
            g_array_append_val(cases, next);
        }
    }
    return cases;
}

/* Otherwise only the instruction before it can lead there. */
static bool may_start_a_path(const struct flow_graph *graph, const uint8_t *marks, uint32_t id)
{
    return id == graph->instruction_count || marks[id] & MARK_TARGET ||
           instruction_arithmetic(&graph->instructions[id]).does_nothing;
}

static void mark_flow(const struct flow_graph *graph, const struct observed_code *code,
                      uint8_t *marks)
{
    for (uint32_t id = 0; id < graph->instruction_count; id++) {
        const struct instruction *instruction = &graph->instructions[id];
        enum flow flow = instruction->flow;
        uint32_t target = flow == FLOW_JUMP || flow == FLOW_BRANCH
                              ? flow_graph_instruction_at(graph, instruction->target)
                              : NO_ID;
        if (target != NO_ID)
            marks[target] |= MARK_TARGET;
    }
    for (uint32_t id = 0; id < graph->instruction_count; id++) {
        const struct instruction *instruction = &graph->instructions[id];
        enum flow flow = instruction->flow;
        bool goes_on = flow == FLOW_NEXT || flow == FLOW_BRANCH;
        if (flow == FLOW_CALL)
            goes_on = code->is_counted || !may_start_a_path(graph, marks, id + 1) ||
                      call_returns(code, instruction);
        goes_on &= id + 1 == graph->instruction_count ||
                   instruction[1].address == instruction->address + instruction->size;
        /* Where it is known what ran, the rest would only add loops that never went round. */
        if (code->is_counted)
            goes_on &= (marks[id] & marks[id + 1] & MARK_EXECUTED) != 0;
        marks[id] |= goes_on ? 0 : MARK_DEAD_END;
    }
    for (uint32_t id = 1; id < graph->instruction_count && !code->is_counted; id++) {
        if (marks[id - 1] & MARK_DEAD_END && !(marks[id] & MARK_TARGET) &&
            instruction_arithmetic(&graph->instructions[id]).does_nothing)
            marks[id] |= MARK_PADDING | MARK_DEAD_END;
    }
}

static void add_arc(struct flow_graph *graph, uint32_t tail, uint32_t head)
{
    if (tail == NO_ID || head == NO_ID)
        return;
    uint32_t count = graph->arc_count;
    array_append(graph->tails, count, tail);
    array_append(graph->heads, graph->arc_count, head);
}

static void split_blocks(struct flow_graph *graph, const uint8_t *marks)
{
    uint32_t first = 0;
    for (uint32_t id = 0; id < graph->instruction_count; id++) {
        bool is_last = id + 1 == graph->instruction_count;
        if (is_last || marks[id] & MARK_DEAD_END || marks[id + 1] & MARK_TARGET ||
            graph->instructions[id].flow == FLOW_BRANCH) {
            array_append(graph->blocks, graph->block_count,
                         (struct block){first, id + 1, !is_last && !(marks[id] & MARK_DEAD_END)});
            first = id + 1;
        }
    }
}

static void add_observed_cases(struct flow_graph *graph, const struct observed_code *code)
{
    const struct profile *profile = code->profile;
    for (unsigned index = 0; index < code->jumps->len; index++) {
        const struct jump *jump = &profile->jumps[g_array_index(code->jumps, uint32_t, index)];
        uint32_t source = flow_graph_block_at(graph, profile->locations[jump->source].address);
        if (source != NO_ID && is_computed_jump(block_last(graph, source)) &&
            profile->locations[jump->target].module == code->extent.module)
            add_arc(graph, source,
                    flow_graph_block_at(graph, profile->locations[jump->target].address));
    }
}

/* Blocks that nothing leads to are the cases of a jump whose table is unknown. With several such
 * jumps it is not known whose, and a missed loop is better than an invented one. */
static void add_presumed_cases(struct flow_graph *graph, const uint8_t *marks)
{
    uint32_t dispatcher = NO_ID;
    for (uint32_t block = 0; block < graph->block_count; block++) {
        if (!is_computed_jump(block_last(graph, block)) ||
            marks[graph->blocks[block].end - 1] & MARK_HAS_TABLE)
            continue;
        if (dispatcher != NO_ID)
            return;
        dispatcher = block;
    }
    for (uint32_t block = 1; block < graph->block_count; block++) {
        if (!graph->blocks[block - 1].falls_through &&
            !(marks[graph->blocks[block].first] & (MARK_TARGET | MARK_PADDING)))
            add_arc(graph, dispatcher, block);
    }
}

bool find_extents(struct observed_code *code, uint32_t module, uint64_t address)
{
    code->cold = (struct code_extent){0};
    if (!profile_extent_at(code->profile, module, address, &code->extent))
        return false;
    if (find_other_piece(code->profile, &code->extent, &code->cold) &&
        !is_main_piece(&code->extent, &code->cold)) {
        struct code_extent cold = code->extent;
        code->extent = code->cold;
        code->cold = cold;
    }
    return true;
}

static void read_piece(struct flow_graph *graph, const struct profile *profile,
                       const struct code_extent *piece)
{
    if (piece->end == 0)
        return;
    struct code_reader reader = {profile_extent_code(profile, piece), piece->start};
    for (struct instruction instruction; instruction_read(&reader, &instruction);)
        array_append(graph->instructions, graph->instruction_count, instruction);
}

bool flow_graph_init(struct flow_graph *graph, const struct observed_code *code)
{
    *graph = (struct flow_graph){0};
    bool is_cold_first = code->cold.start < code->extent.start;
    read_piece(graph, code->profile, is_cold_first ? &code->cold : &code->extent);
    read_piece(graph, code->profile, is_cold_first ? &code->extent : &code->cold);
    uint32_t start = flow_graph_instruction_at(graph, code->extent.start);
    g_autofree uint8_t *marks = g_malloc0(graph->instruction_count + 1);
    if (start == NO_ID || !mark_observations(graph, code, marks)) {
        flow_graph_deinit(graph);
        return false;
    }
    marks[start] |= MARK_TARGET;
    g_autoptr(GArray) cases = read_jump_tables(graph, code, marks);
    mark_flow(graph, code, marks);
    split_blocks(graph, marks);
    graph->entry = flow_graph_block_at(graph, code->extent.start);

    for (uint32_t block = 0; block < graph->block_count; block++) {
        const struct instruction *last = block_last(graph, block);
        if (graph->blocks[block].falls_through)
            add_arc(graph, block, block + 1);
        bool may_have_run =
            !code->is_counted || marks[graph->blocks[block].end - 1] & MARK_EXECUTED;
        if (may_have_run && (last->flow == FLOW_JUMP || last->flow == FLOW_BRANCH))
            add_arc(graph, block, flow_graph_block_at(graph, last->target));
    }
    for (unsigned index = 0; index < cases->len; index++) {
        struct table_case next = g_array_index(cases, struct table_case, index);
        add_arc(graph, flow_graph_block_at(graph, graph->instructions[next.jump].address),
                flow_graph_block_at(graph, graph->instructions[next.target].address));
    }
    if (code->jumps)
        add_observed_cases(graph, code);
    else
        add_presumed_cases(graph, marks);
    return true;
}

void flow_graph_deinit(struct flow_graph *graph)
{
    g_free(graph->instructions);
    g_free(graph->blocks);
    g_free(graph->tails);
    g_free(graph->heads);
    *graph = (struct flow_graph){0};
}
