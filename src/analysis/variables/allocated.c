#include "analysis/variables/allocated.h"

#include <string.h>

#include "analysis/loops/flow_graph.h"
#include "analysis/view/own_code.h"
#include "profile/naming/source.h"
#include "profile/python_frames.h"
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
    uint32_t own_id = flow_graph_instruction_at(&graph, site->address);
    const struct instruction *own = own_id == NO_ID ? NULL : &graph.instructions[own_id];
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

/* Twice one more than the text id of the name, or 0; plus 1 if the function returns the memory. */
static uint32_t read_call(const struct profile *profile, const struct location *site)
{
    const struct source_text *source = profile_source(profile, site->file);
    if (source->state == SOURCE_MISSING || source->state == SOURCE_SUSPECT)
        return 0;
    struct allocating_statement statement =
        is_python_module(profile, site->module)
            ? read_python_assignment(source->lines, source->line_count, site->line)
            : read_allocating_statement(profile_file_path(profile, site->file), source->lines,
                                        source->line_count, site->line);
    g_autoptr(GPtrArray) variables = statement.variables;
    if (variables->len == 0)
        return statement.is_returned;
    uint32_t place = variables->len == 1 ? 0 : place_among_calls(profile, site, &statement);
    g_ptr_array_add(variables, NULL);
    g_autofree char *all = g_strjoinv(" or ", (char **)variables->pdata);
    const char *name = place == NO_ID ? all : variables->pdata[place];
    return 2 * (profile_text_id((struct profile *)profile, name, strlen(name)) + 1) +
           statement.is_returned;
}

bool allocation_site_climb(struct allocation_site *site, struct id_map *known,
                           const struct profile *profile, uint32_t location)
{
    for (uint32_t id = location; id != NO_ID; id = profile->locations[id].inlined_at) {
        if (!is_own_location(profile, id)) {
            if (site->location != NO_ID)
                return false;
            continue;
        }
        /* An inlined call has no address of its own. */
        struct location call = profile->locations[id];
        call.address = profile->locations[location].address;
        uint32_t verdict = id_map_find(known, id_pair(id, location));
        if (verdict == NO_ID)
            verdict = id_map_intern(known, id_pair(id, location), read_call(profile, &call));
        if (site->location == NO_ID || verdict / 2 > 0)
            site->function = call.function;
        site->location = site->location == NO_ID ? id : site->location;
        if (verdict / 2 > 0)
            site->variable = profile_text_with_id(profile, verdict / 2 - 1);
        if (verdict % 2 == 0)
            return false;
    }
    return true;
}

const char *allocated_variable(const struct profile *profile, uint32_t location)
{
    struct allocation_site site = {.location = NO_ID};
    struct id_map known = {0};
    allocation_site_climb(&site, &known, profile, location);
    id_map_deinit(&known);
    return site.variable;
}
