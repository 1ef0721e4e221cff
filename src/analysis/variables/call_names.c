#include "analysis/variables/call_names.h"

#include <string.h>

#include "analysis/loops/flow_graph.h"
#include "profile/naming/source.h"
#include "support/array.h"
#include "support/short_names.h"
#include "symbols/members.h"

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
    return calls > 0 && calls == statement->variables->len ? earlier : NO_ID;
}

static bool is_on_line(const struct profile *profile, const struct location *site,
                       const char *variable)
{
    g_autofree char *pattern =
        g_strdup_printf("\\b\\Q%.*s\\E *[({]", (int)strcspn(variable, ".-["), variable);
    g_autofree char *code = code_at(trusted_source(profile, site->file), site->line);
    return text_matches(pattern, code);
}

static const char *name_by_place(const struct profile *profile, const struct location *site,
                                 const struct named_statement *statement)
{
    uint32_t place =
        statement->variables->len == 1 ? 0 : place_among_calls(profile, site, statement);
    return place == NO_ID ? NULL : statement->variables->pdata[place];
}

/* One of a constructor's initializers, say, which differ in what they call. */
static const char *name_by_line(const struct profile *profile, const struct location *site,
                                const GPtrArray *variables)
{
    g_autoptr(GPtrArray) on_line = g_ptr_array_new();
    for (unsigned index = 0; index < variables->len; index++) {
        if (is_on_line(profile, site, variables->pdata[index]))
            g_ptr_array_add(on_line, variables->pdata[index]);
    }
    uint32_t place = place_among_calls(
        profile, site, &(struct named_statement){site->line, site->line, .variables = on_line});
    return place == NO_ID ? NULL : on_line->pdata[place];
}

/* The profile's file of that name, or else that beside the `includer`. */
static uint32_t included_file(const struct profile *profile, const char *includer, const char *name)
{
    g_autofree char *end = g_strconcat("/", name, NULL), *folder = g_path_get_dirname(includer);
    for (uint32_t file = 0; file < profile->file_count; file++) {
        if (g_str_has_suffix(profile->files[file].path, end))
            return file;
    }
    g_autofree char *path = g_strconcat(folder, end, NULL);
    return profile_intern_file((struct profile *)profile, path);
}

/* The class is in the constructor's file, or in one that it includes. */
static GPtrArray *find_members(const struct profile *profile, const struct location *site,
                               const char *const *listed)
{
    g_autofree char *bare = bare_function_name(profile->functions[site->function].name);
    g_autofree char *class_name =
        g_utf8_make_valid(strrchr(bare, ':') ? strrchr(bare, ':') + 1 : bare, -1);
    struct source_lines source = trusted_source(profile, site->file);
    GPtrArray *members = read_allocating_members(source, class_name, listed);
    for (uint32_t line = 0; line < site->line && !members; line++) {
        g_auto(GStrv) parts = g_strsplit(source.lines[line], "\"", 3);
        if (g_strv_length(parts) == 3 && text_matches("^\\s*#\\s*include\\s*$", parts[0]))
            members = read_allocating_members(
                trusted_source(profile, included_file(profile, source.path, parts[1])), class_name,
                listed);
    }
    return members;
}

/* GCC gives the line of the last initializer to the members that the list leaves out. So this puts
 * what the class has in the list's place, and chooses among those. */
static const char *name_of_member(const struct profile *profile, const struct location *site,
                                  struct named_statement statement)
{
    GPtrArray *variables = statement.variables;
    unsigned count = statement.initializer_count;
    g_auto(GStrv) listed = g_new0(char *, count + 1);
    for (unsigned index = 0; index < count; index++)
        listed[index] = g_strndup(variables->pdata[index], word_length(variables->pdata[index]));
    g_autofree char *part = g_strdup((char *)variables->pdata[0] + strlen(listed[0]));
    bool is_at_last = is_on_line(profile, site, listed[count - 1]);
    g_autoptr(GPtrArray) members = find_members(profile, site, (const char *const *)listed);
    if (!members) {
        const char *name = is_at_last ? NULL : name_by_line(profile, site, variables);
        g_ptr_array_add(variables, g_strdup("another member"));
        return name;
    }
    bool has_unlisted = variables->len > count;
    g_ptr_array_remove_range(variables, 0, count);
    for (unsigned index = 0; index < members->len; index++) {
        has_unlisted |= !g_strv_contains((const char *const *)listed, members->pdata[index]);
        g_ptr_array_insert(variables, (int)index, g_strconcat(members->pdata[index], part, NULL));
    }
    return name_by_place(profile, site, &statement)
               ?: (has_unlisted && is_at_last ? NULL : name_by_line(profile, site, variables));
}

const char *name_of_call(const struct profile *profile, const struct location *site,
                         struct named_statement statement)
{
    g_autoptr(GPtrArray) variables = statement.variables;
    if (variables->len == 0)
        return NULL;
    const char *name;
    if (statement.initializer_count > 0)
        name = name_of_member(profile, site, statement);
    else
        name = name_by_place(profile, site, &statement) ?: name_by_line(profile, site, variables);
    g_ptr_array_add(variables, NULL);
    g_autofree char *all = g_strjoinv(" or ", (char **)variables->pdata);
    return variables->pdata[0] ? profile_text((struct profile *)profile, name ?: all) : NULL;
}

struct source_lines trusted_source(const struct profile *profile, uint32_t file)
{
    const struct source_text *source = profile_source(profile, file);
    return (struct source_lines){profile_file_path(profile, file), source->lines,
                                 source->state == SOURCE_SUSPECT ? 0 : source->line_count};
}
