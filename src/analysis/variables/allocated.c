#include "analysis/variables/allocated.h"

#include <string.h>

#include "analysis/loops/flow_graph.h"
#include "analysis/view/own_code.h"
#include "profile/naming/source.h"
#include "profile/python_frames.h"
#include "support/array.h"
#include "support/short_names.h"
#include "symbols/handover.h"
#include "symbols/identity.h"

enum {
    INLINED_LIMIT = 64
};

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
                            const struct named_statement *statement, uint64_t address)
{
    struct code_line lines[INLINED_LIMIT];
    uint32_t count = profile_inlined_lines(profile, site->module, address, lines, INLINED_LIMIT);
    for (const struct code_line *line = lines; line < lines + count; line++) {
        if (line->file == profile_file_path(profile, site->file) &&
            line->line >= statement->first_line && line->line <= statement->last_line)
            return true;
    }
    return false;
}

/* Variables are allocated in the order written, each by a call to the same function. Gives the
 * place of this call among those, or NO_ID unless there is one for each variable. */
static uint32_t place_among_calls(const struct profile *profile, const struct location *site,
                                  const struct named_statement *statement)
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

/* One of a constructor's initializers, say, which differ in what they call. */
static const char *name_by_line(const struct profile *profile, const struct location *site,
                                const GPtrArray *variables)
{
    g_autoptr(GPtrArray) on_line = g_ptr_array_new();
    for (unsigned index = 0; index < variables->len; index++) {
        g_autofree char *pattern =
            g_strdup_printf("\\b\\Q%.*s\\E[({]", (int)strcspn(variables->pdata[index], ".-["),
                            (char *)variables->pdata[index]);
        if (text_matches(pattern, profile_source(profile, site->file)->lines[site->line - 1]))
            g_ptr_array_add(on_line, variables->pdata[index]);
    }
    uint32_t place = place_among_calls(profile, site,
                                       &(struct named_statement){site->line, site->line, on_line});
    return place == NO_ID ? NULL : on_line->pdata[place];
}

/* Interned; NULL without variables. It releases them. */
static const char *choose_name(const struct profile *profile, const struct location *site,
                               struct named_statement statement)
{
    g_autoptr(GPtrArray) variables = statement.variables;
    if (variables->len == 0)
        return NULL;
    uint32_t place = variables->len == 1 ? 0 : place_among_calls(profile, site, &statement);
    const char *name =
        place == NO_ID ? name_by_line(profile, site, variables) : variables->pdata[place];
    g_ptr_array_add(variables, NULL);
    g_autofree char *all = g_strjoinv(" or ", (char **)variables->pdata);
    return profile_text((struct profile *)profile, name ?: all);
}

struct source_lines trusted_source(const struct profile *profile, uint32_t file)
{
    const struct source_text *source = profile_source(profile, file);
    return (struct source_lines){profile_file_path(profile, file), source->lines,
                                 source->state == SOURCE_SUSPECT ? 0 : source->line_count};
}

static struct allocation_site start_at(const struct profile *profile, uint32_t id,
                                       const struct location *call)
{
    struct source_lines source = trusted_source(profile, call->file);
    bool is_python = is_python_module(profile, call->module);
    const char *name = choose_name(profile, call,
                                   is_python ? read_python_assignment(source, call->line)
                                             : read_allocating_statement(source, call->line));
    return (struct allocation_site){id,
                                    name,
                                    name,
                                    call->function,
                                    id,
                                    name,
                                    .last_call = is_python || source.count == 0 ? NO_ID : id,
                                    .last_name = name ?: "",
                                    .is_whole_result = true};
}

static struct allocation_site hand_over(const struct profile *profile, struct allocation_site site,
                                        uint32_t id, const struct location *call)
{
    const struct location *last = &profile->locations[site.last_call];
    const struct function *function = &profile->functions[last->function];
    g_autofree char *bare = bare_function_name(function->name);
    bool has_heading =
        function->file == last->file && function->line > 0 && function->line <= last->line;
    struct callee callee = {trusted_source(profile, last->file), bare,
                            has_heading ? function->line : last->line, last->line, site.last_name};
    site.last_name = choose_name(
        profile, call, read_handover(&callee, trusted_source(profile, call->file), call->line));
    site.last_call = site.last_name && !strstr(site.last_name, " or ") ? id : NO_ID;
    site.is_whole_result &= site.last_name && is_whole_result(&callee);
    if (!site.last_name || !(g_ascii_isalpha(*site.last_name) || *site.last_name == '_'))
        return site;
    site.outer_location = id;
    site.outer_variable = site.last_name;
    if (site.is_whole_result) {
        site.variable = site.last_name;
        site.function = call->function;
    }
    return site;
}

bool allocation_site_climb(struct allocation_sites *sites, uint32_t *site,
                           const struct profile *profile, uint32_t location)
{
    for (uint32_t id = location; id != NO_ID; id = profile->locations[id].inlined_at) {
        if (!is_own_location(profile, id)) {
            if (*site != NO_ID)
                return false;
            continue;
        }
        /* An inlined call has no address of its own. */
        struct location call = profile->locations[id];
        call.address = profile->locations[location].address;
        uint64_t step = identity_with_number(identity_with_number(0, id_pair(id, location)), *site);
        uint32_t next = id_map_intern(&sites->steps, step, sites->count);
        if (next == sites->count)
            array_append(sites->sites, sites->count,
                         *site == NO_ID ? start_at(profile, id, &call)
                                        : hand_over(profile, sites->sites[*site], id, &call));
        *site = next;
        if (sites->sites[next].last_call == NO_ID)
            return false;
    }
    return true;
}

void allocation_sites_deinit(struct allocation_sites *sites)
{
    g_free(sites->sites);
    id_map_deinit(&sites->steps);
}

const char *allocated_variable(const struct profile *profile, uint32_t location)
{
    struct allocation_sites sites = {0};
    uint32_t site = NO_ID;
    allocation_site_climb(&sites, &site, profile, location);
    const char *variable = site == NO_ID ? NULL : sites.sites[site].variable;
    allocation_sites_deinit(&sites);
    return variable;
}
