#include "analysis/loops/pass.h"

#include <string.h>

#include "support/array.h"
#include "symbols/routines.h"

enum {
    CELL_LIMIT = 1024,
    INSTRUCTION_LIMIT = 20000,
};

/* By cell: its value plus 1, or 0 for the one from the start of the pass. */
typedef uint32_t state[CELL_LIMIT];

struct walk {
    struct pass *pass;
    const struct observed_code *code;
    const struct flow_graph *graph;
    const struct nest *nest;
    uint32_t loop;
    uint64_t written;            /* Registers, as bits. */
    struct id_map register_sums; /* Numbers the part of an address that is not constant. */
    struct id_map cells_by_address;
    bool has_too_many_cells;
    uint32_t *now; /* A state. */
    uint32_t instruction;
};

static uint32_t add_cell(struct pass *pass)
{
    uint32_t start = add_symbol(pass, (struct symbol){.kind = SYMBOL_START});
    return array_append(pass->cells, pass->cell_count,
                        (struct cell){pass->symbol_count - 1, start, start});
}

static uint32_t value_in(const struct pass *pass, const uint32_t *values, uint32_t cell)
{
    return values[cell] ? values[cell] - 1 : pass->cells[cell].start;
}

static uint32_t address_of(struct walk *walk, struct term term)
{
    struct pass *pass = walk->pass;
    if (term.base != NO_REGISTER && term.index == NO_REGISTER && term.offset == 0)
        return value_in(pass, walk->now, term.base);
    uint32_t sum = add_constant(pass, term.offset);
    if (term.base != NO_REGISTER)
        sum = add_multiple(pass, sum, value_in(pass, walk->now, term.base), 1);
    if (term.index != NO_REGISTER)
        sum = add_multiple(pass, sum, value_in(pass, walk->now, term.index), term.scale);
    return sum;
}

/* NO_ID unless the address is the same in every pass. A register's symbol has its number. */
static uint32_t cell_at(struct walk *walk, uint32_t address)
{
    const struct value *value = &walk->pass->values[address];
    uint32_t sum = NO_ID;
    for (uint32_t part = 0; part < value->count; part++) {
        uint32_t symbol = value->symbols[part];
        if (symbol >= REGISTER_COUNT || (symbol != STACK_REGISTER && walk->written >> symbol & 1))
            return NO_ID;
        uint32_t term = (uint32_t)value->factors[part] * REGISTER_COUNT + symbol;
        sum = id_map_intern(&walk->register_sums, id_pair(sum, term), walk->register_sums.count);
    }
    uint64_t key = id_pair(sum, (uint32_t)value->constant);
    uint32_t cell = id_map_intern(&walk->cells_by_address, key, walk->pass->cell_count);
    walk->has_too_many_cells |= cell >= CELL_LIMIT;
    if (cell >= CELL_LIMIT)
        return NO_ID;
    return cell < walk->pass->cell_count ? cell : add_cell(walk->pass);
}

static uint32_t read_term(struct walk *walk, struct term term)
{
    struct pass *pass = walk->pass;
    uint32_t address = address_of(walk, term);
    if (term.kind != TERM_MEMORY)
        return address;
    uint32_t cell = cell_at(walk, address);
    if (cell != NO_ID)
        return value_in(pass, walk->now, cell);
    array_append(
        pass->transfers, pass->transfer_count,
        (struct transfer){walk->instruction, address, pass->symbol_count, term.size, false});
    return add_symbol(pass,
                      (struct symbol){SYMBOL_LOAD, .operands = {address}, .operand_count = 1});
}

static void write_term(struct walk *walk, struct term term, uint32_t value)
{
    uint32_t address = term.kind == TERM_MEMORY ? address_of(walk, term) : NO_ID;
    uint32_t cell = term.kind == TERM_MEMORY ? cell_at(walk, address) : term.base;
    if (cell != NO_ID)
        walk->now[cell] = value + 1;
    else
        array_append(walk->pass->transfers, walk->pass->transfer_count,
                     (struct transfer){walk->instruction, address, value, term.size, true});
}

static uint32_t compute(struct pass *pass, struct symbol result)
{
    uint32_t left = result.operands[0], right = result.operands[1];
    if (result.action == ACTION_COPY && result.operand_count == 1)
        return left;
    if (result.operand_count != 2)
        return add_symbol(pass, result);
    if (result.action == ACTION_ADD || result.action == ACTION_SUBTRACT)
        return add_multiple(pass, left, right, result.action == ACTION_ADD ? 1 : -1);
    if (result.action == ACTION_MULTIPLY && pass->values[right].count == 0)
        return add_multiple(pass, add_constant(pass, 0), left, pass->values[right].constant);
    return add_symbol(pass, result);
}

/* Only of a maths routine is it known what it reads. */
static unsigned count_arguments(const struct walk *walk)
{
    static const char *const binary[] = {"pow",    "powf",  "atan2", "atan2f", "hypot",
                                         "hypotf", "fmod",  "fmodf", "fmin",   "fminf",
                                         "fmax",   "fmaxf", NULL};
    const char *symbol =
        profile_called_symbol(walk->code->profile, walk->code->extent.module,
                              walk->graph->instructions[walk->instruction].address);
    const char *name = symbol ? routine_implemented_by(symbol) ?: symbol : "";
    return g_strv_contains(binary, name) ? 2 : is_maths_routine(name) || strstr(name, "lround");
}

static void take_step(struct walk *walk, const struct step *step)
{
    struct pass *pass = walk->pass;
    struct symbol result = {SYMBOL_RESULT, step->action, .is_scalar = step->is_scalar};
    for (unsigned index = 0; index < SOURCE_LIMIT && step->sources[index].kind; index++)
        result.operands[result.operand_count++] = read_term(walk, step->sources[index]);
    for (unsigned left = step->action == ACTION_CALL ? count_arguments(walk) : 0; left > 0; left--)
        result.operands[result.operand_count++] =
            value_in(pass, walk->now, FIRST_FLOAT_REGISTER + left - 1);
    if (step->target.kind == TERM_NONE && step->action != ACTION_CALL)
        return;
    uint32_t value = compute(pass, result);
    if (step->spoiled) {
        /* Nothing is known of what a call or a pop leaves, whereas a remainder has its sources. */
        struct symbol unknown = {SYMBOL_RESULT, ACTION_CALL, .operand_count = 0};
        uint32_t other = step->action == ACTION_CALL || step->action == ACTION_ADD
                             ? add_symbol(pass, unknown)
                             : add_result(pass, ACTION_OTHER, value, value);
        for (uint64_t bits = step->spoiled; bits; bits &= bits - 1)
            walk->now[__builtin_ctzll(bits)] = other + 1;
    }
    if (step->action == ACTION_CALL)
        walk->now[RESULT_REGISTER] = walk->now[FIRST_FLOAT_REGISTER] = value + 1;
    else
        write_term(walk, step->target, value);
    if (step->sets_flags)
        walk->now[FLAGS_REGISTER] = value + 1;
}

static bool are_equal(const struct pass *pass, uint32_t left, uint32_t right)
{
    return left == right || (pass->values[left].constant == pass->values[right].constant &&
                             values_are_alike(&pass->values[left], &pass->values[right]));
}

static bool may_be_kept(const struct pass *pass, uint32_t cell, uint32_t value)
{
    uint32_t symbol = value_symbol(&pass->values[value]);
    return symbol == pass->cells[cell].symbol ||
           (symbol != NO_ID && pass->symbols[symbol].may_keep);
}

/* `*into` is NULL until a first path comes there. */
static void join(struct pass *pass, uint32_t **into, const uint32_t *values)
{
    if (!*into) {
        *into = g_memdup2(values, sizeof(state));
        return;
    }
    for (uint32_t cell = 0; cell < pass->cell_count; cell++) {
        uint32_t left = value_in(pass, *into, cell), right = value_in(pass, values, cell);
        if (are_equal(pass, left, right))
            continue;
        bool is_swapped = right == pass->cells[cell].start ||
                          (may_be_kept(pass, cell, right) && !may_be_kept(pass, cell, left));
        (*into)[cell] =
            add_result(pass, ACTION_SELECT, is_swapped ? right : left, is_swapped ? left : right) +
            1;
        pass->symbols[pass->symbol_count - 1].may_keep =
            is_swapped || may_be_kept(pass, cell, left);
    }
}

/* What an inner loop changed, it changed an unknown number of times. */
static void leave_inner_loop(struct pass *pass, uint32_t *values, const uint32_t *at_header)
{
    for (uint32_t cell = 0; cell < pass->cell_count; cell++) {
        uint32_t value = value_in(pass, values, cell);
        if (at_header && !are_equal(pass, value, value_in(pass, at_header, cell)))
            values[cell] = add_result(pass, ACTION_SELECT, value, value) + 1;
    }
}

/* What is known on entering a block. */
struct entrance {
    uint32_t *values;
    double chance;
    uint32_t arcs_to_come;
};

struct route {
    struct entrance *entrances; /* By place in the loop. */
    uint32_t *ready;
    uint32_t ready_count;
    uint32_t *at_end;
};

static uint32_t place_of(const struct walk *walk, uint32_t block)
{
    return walk->nest->places[block] - walk->nest->loops[walk->loop].first;
}

static bool goes_back(const struct walk *walk, uint32_t arc)
{
    uint32_t head = walk->graph->heads[arc], loop = walk->nest->block_loops[head];
    return walk->nest->loops[loop].header == head &&
           nest_holds(walk->nest, loop, walk->graph->tails[arc]);
}

static bool stays(const struct walk *walk, uint32_t arc)
{
    return nest_holds(walk->nest, walk->loop, walk->graph->tails[arc]) &&
           nest_holds(walk->nest, walk->loop, walk->graph->heads[arc]);
}

static void follow_arcs(struct walk *walk, struct route *route, uint32_t block)
{
    const struct nest *nest = walk->nest;
    struct pass *pass = walk->pass;
    uint32_t header = nest->loops[walk->loop].header;
    struct visit visit = {block, value_in(pass, walk->now, FLAGS_REGISTER),
                          route->entrances[place_of(walk, block)].chance, 0, false};
    for_each_member (arc, nest->arcs, block) {
        visit.leaves |= !stays(walk, *arc);
        visit.ways_on +=
            stays(walk, *arc) && (!goes_back(walk, *arc) || walk->graph->heads[*arc] == header);
    }
    for_each_member (arc, nest->arcs, block) {
        uint32_t head = walk->graph->heads[*arc];
        if (!stays(walk, *arc) || (goes_back(walk, *arc) && head != header))
            continue;
        state values;
        memcpy(values, walk->now, sizeof values);
        for (uint32_t inner = nest->block_loops[block];
             !nest_holds(nest, inner, head) || (head == header && inner != walk->loop);
             inner = nest->loops[inner].parent)
            leave_inner_loop(pass, values,
                             route->entrances[place_of(walk, nest->loops[inner].header)].values);
        join(pass, head == header ? &route->at_end : &route->entrances[place_of(walk, head)].values,
             values);
        if (head == header)
            continue;
        route->entrances[place_of(walk, head)].chance += visit.chance / visit.ways_on;
        if (--route->entrances[place_of(walk, head)].arcs_to_come == 0)
            array_append(route->ready, route->ready_count, head);
    }
    if (nest->block_loops[block] == walk->loop)
        array_append(pass->visits, pass->visit_count, visit);
}

static void follow_blocks(struct walk *walk, const struct step *steps, const uint32_t *first_steps)
{
    const struct flow_graph *graph = walk->graph;
    const struct nested_loop *loop = &walk->nest->loops[walk->loop];
    struct route route = {.entrances = g_new0(struct entrance, loop->end - loop->first)};
    for (uint32_t place = loop->first; place < loop->end; place++) {
        for_each_member (arc, walk->nest->arcs, walk->nest->ordered[place]) {
            if (stays(walk, *arc) && !goes_back(walk, *arc))
                route.entrances[place_of(walk, graph->heads[*arc])].arcs_to_come++;
        }
    }
    uint32_t header = loop->header;
    route.entrances[place_of(walk, header)] = (struct entrance){g_malloc0(sizeof(state)), 1, 0};
    array_append(route.ready, route.ready_count, header);
    state now;
    walk->now = now;
    for (uint32_t next = 0; next < route.ready_count; next++) {
        uint32_t block = route.ready[next];
        const struct step *step = &steps[first_steps[place_of(walk, block)]];
        memcpy(now, route.entrances[place_of(walk, block)].values, sizeof now);
        for (walk->instruction = graph->blocks[block].first;
             walk->instruction < graph->blocks[block].end; walk->instruction++)
            take_step(walk, step++);
        follow_arcs(walk, &route, block);
    }
    walk->now = NULL;
    for (uint32_t cell = 0; route.at_end && cell < walk->pass->cell_count; cell++)
        walk->pass->cells[cell].end = value_in(walk->pass, route.at_end, cell);
    for (uint32_t place = 0; place < loop->end - loop->first; place++)
        g_free(route.entrances[place].values);
    g_free(route.entrances);
    g_free(route.ready);
    g_free(route.at_end);
}

bool pass_init(struct pass *pass, const struct observed_code *code, const struct flow_graph *graph,
               const struct nest *nest, uint32_t loop)
{
    *pass = (struct pass){0};
    struct walk walk = {pass, code, graph, nest, .loop = loop};
    g_autofree struct step *steps = NULL;
    const struct nested_loop *nested = &nest->loops[loop];
    g_autofree uint32_t *first_steps = id_array_create(nested->end - nested->first);
    uint32_t step_count = 0;
    for (uint32_t place = nested->first; place < nested->end; place++) {
        uint32_t block = nest->ordered[place];
        first_steps[place - nested->first] = step_count;
        for (uint32_t id = graph->blocks[block].first; id < graph->blocks[block].end; id++) {
            if (step_count == INSTRUCTION_LIMIT)
                return false;
            struct step step = instruction_step(&graph->instructions[id]);
            walk.written |=
                step.spoiled | (step.target.kind == TERM_NUMBER ? 1ULL << step.target.base : 0);
            array_append(steps, step_count, step);
        }
    }
    while (pass->cell_count < REGISTER_COUNT)
        add_cell(pass);
    follow_blocks(&walk, steps, first_steps);
    id_map_deinit(&walk.register_sums);
    id_map_deinit(&walk.cells_by_address);
    return !walk.has_too_many_cells;
}

void pass_deinit(struct pass *pass)
{
    g_free(pass->values);
    g_free(pass->symbols);
    g_free(pass->cells);
    g_free(pass->transfers);
    g_free(pass->visits);
}
