#include "analysis/variables/allocated.h"

#include "analysis/loops/flow_graph.h"
#include "analysis/view/own_code.h"
#include "profile/naming/source.h"
#include "support/array.h"
#include "symbols/statement.h"

/* By block, in how few steps the function's start leads there. */
static uint32_t *distances_from_start(const struct flow_graph *graph)
{
    uint32_t *distances = id_array_create(graph->block_count);
    distances[0] = 0;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
            uint32_t before = distances[graph->tails[arc]];
            if (before != NO_ID && before + 1 < distances[graph->heads[arc]]) {
                distances[graph->heads[arc]] = before + 1;
                has_changed = true;
            }
        }
    }
    return distances;
}

static bool is_of_statement(const struct profile *profile, const struct location *site,
                            const struct allocating_statement *statement, uint64_t address)
{
    for (int outermost = 0; outermost <= 1; outermost++) {
        struct code_line line = profile_line_at(profile, site->module, address, outermost);
        if (line.file == profile_file_path(profile, site->file) &&
            line.line >= statement->first_line && line.line <= statement->last_line)
            return true;
    }
    return false;
}

static const struct instruction *instruction_at(const struct flow_graph *graph, uint64_t address)
{
    for (uint32_t id = 0; id < graph->instruction_count; id++) {
        if (address - graph->instructions[id].address < graph->instructions[id].size)
            return &graph->instructions[id];
    }
    return NULL;
}

/* Variables are allocated in the order written, each by a call to the same function. Gives the
 * place of this call among those, or NO_ID unless there is one for each variable. */
static uint32_t place_among_calls(const struct profile *profile, const struct location *site,
                                  const struct allocating_statement *statement)
{
    struct id_map returning = {0};
    struct observed_code code = {.profile = profile, .returning = &returning};
    struct flow_graph graph;
    if (!profile_extent_at(profile, site->module, site->address, &code.extent) ||
        !flow_graph_init(&graph, &code))
        return NO_ID;
    const struct instruction *own = instruction_at(&graph, site->address);
    g_autofree uint32_t *distances = distances_from_start(&graph);
    uint32_t calls = 0, earlier = 0;
    for (uint32_t id = 0; own && id < graph.instruction_count; id++) {
        const struct instruction *call = &graph.instructions[id];
        if (call->flow != FLOW_CALL || call->target != own->target || call->data != own->data ||
            !is_of_statement(profile, site, statement, call->address))
            continue;
        calls++;
        earlier += (compare_values(distances[flow_graph_block_at(&graph, call->address)],
                                   distances[flow_graph_block_at(&graph, own->address)])
                        ?: compare_values(call, own)) < 0;
    }
    flow_graph_deinit(&graph);
    id_map_deinit(&returning);
    return calls == statement->variables->len ? earlier : NO_ID;
}

const char *allocated_variable(const struct profile *profile, uint32_t location)
{
    uint32_t own = own_call_of_location(profile, location).location;
    /* An inlined call has no address of its own. */
    struct location call = profile->locations[own == NO_ID ? location : own], *site = &call;
    call.address = profile->locations[location].address;
    const struct source_text *source = profile_source(profile, site->file);
    if (source->state == SOURCE_MISSING || source->state == SOURCE_SUSPECT)
        return NULL;
    struct allocating_statement statement = read_allocating_statement(
        profile_file_path(profile, site->file), source->lines, source->line_count, site->line);
    g_autoptr(GPtrArray) variables = statement.variables;
    if (variables->len == 0)
        return NULL;
    uint32_t place = variables->len == 1 ? 0 : place_among_calls(profile, site, &statement);
    g_ptr_array_add(variables, NULL);
    g_autofree char *all = g_strjoinv(" or ", (char **)variables->pdata);
    return profile_text((struct profile *)profile, place == NO_ID ? all : variables->pdata[place]);
}
