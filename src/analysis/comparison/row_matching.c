#include "analysis/comparison/row_matching.h"

#include <string.h>

#include "analysis/comparison/line_matching.h"
#include "analysis/comparison/matching.h"
#include "analysis/loops/loop_table.h"
#include "analysis/variables/variable_view.h"
#include "support/array.h"

/* Rows are partners if they get the same name, which is in the later profile's terms. */
struct namer {
    const struct breakdown *before, *after;
    uint32_t *functions; /* The partners of the earlier ones. */
    struct line_matcher *lines;
    bool is_loose; /* Files may have moved. */
};

struct place {
    uint32_t function; /* Of its own profile. */
    const char *file;
    uint32_t line;
};

static uint32_t find_file(const struct profile *profile, const char *path, bool by_base_name)
{
    for (uint32_t id = 0; id < profile->file_count; id++) {
        const char *other = profile->files[id].path;
        if (by_base_name ? strcmp(basename(other), basename(path)) == 0 : other == path)
            return id;
    }
    return NO_ID;
}

/* Without the text, a line is taken to move with the start of its function. */
static uint32_t later_line(const struct namer *namer, struct place place)
{
    const struct profile *before = namer->before->view->profile,
                         *after = namer->after->view->profile;
    const struct function *earlier = &before->functions[place.function];
    const struct function *later = &after->functions[namer->functions[place.function]];
    bool is_at_home =
        place.file == profile_file_path(before, earlier->file) && later->file != NO_ID;
    uint32_t file_before = is_at_home ? earlier->file : find_file(before, place.file, false);
    uint32_t file_after = is_at_home ? later->file : find_file(after, place.file, true);
    uint32_t line = file_before == NO_ID || file_after == NO_ID
                        ? NO_ID
                        : match_line(namer->lines, file_before, file_after, place.line);
    if (line != NO_ID)
        return line ?: NO_ID;
    return is_at_home && earlier->line && later->line ? place.line - earlier->line + later->line
                                                      : place.line;
}

/* Returns false for a function that is gone. */
static bool name_place(GString *name, const struct namer *namer, bool is_before, struct place place)
{
    uint32_t function =
        is_before && place.function != NO_ID ? namer->functions[place.function] : place.function;
    if (function == NO_ID)
        return place.function == NO_ID;
    bool has_line = place.file && place.line;
    g_string_append_printf(name, "%u %u", function,
                           is_before && has_line ? later_line(namer, place) : place.line);
    const struct profile *profile = (is_before ? namer->before : namer->after)->view->profile;
    if (place.file &&
        place.file != profile_file_path(profile, profile->functions[place.function].file))
        g_string_append(name, basename(place.file));
    return true;
}

static void name_module(GString *name, const struct module *module)
{
    if (module->kind != MODULE_PROGRAM && module->name)
        g_string_append_len(name, module->name, (gssize)module_stem_length(module->name));
}

/* Namesakes are told apart by their lines, unless those have moved. */
static void name_variable(GString *name, const struct variable *variable, bool is_loose)
{
    g_autofree char *description = describe_variable(variable);
    g_string_append_printf(name, "%s %u %s", description, is_loose ? 0 : variable->line,
                           is_loose ? "" : variable->module ?: "");
}

static bool name_value(GString *name, const struct namer *namer, const struct breakdown *breakdown,
                       const struct breakdown_row *row, enum key key)
{
    const struct view *view = breakdown->view;
    const struct profile *profile = view->profile;
    const struct thread *thread = &profile->threads[row->thread];
    const struct process *process = &profile->processes[thread->process];
    uint32_t value = breakdown_value(breakdown, row, key);
    bool is_before = breakdown == namer->before;
    g_string_append(name, value == NO_ID ? "\n-" : "\n+");
    if (value == NO_ID)
        return true;
    switch (key) {
    case KEY_FUNCTION:
    case KEY_REGION:
        return name_place(name, namer, is_before, (struct place){.function = value});
    case KEY_LINE: {
        const struct location *location = view_location(view, row->frame);
        return name_place(name, namer, is_before,
                          (struct place){view->frames[row->frame].function,
                                         profile_file_path(profile, location->file),
                                         location->line});
    }
    case KEY_LOOP: {
        const struct loop *loop = &view->loops->loops[value];
        return name_place(name, namer, is_before,
                          (struct place){profile_real_function(profile, loop->location),
                                         loop->source.file, loop->source.line});
    }
    case KEY_FILE:
        g_string_append(name, namer->is_loose ? basename(profile->files[value].path)
                                              : profile->files[value].path);
        return true;
    case KEY_MODULE:
        name_module(name, &profile->modules[value]);
        return true;
    case KEY_CLASS:
        g_string_append(name, profile->functions[value].scope);
        return true;
    case KEY_PROCESS:
        g_string_append_printf(
            name, "%u %s", process->rank,
            namer->is_loose || !process->executable ? "" : basename(process->executable));
        return true;
    case KEY_VARIABLE:
        name_variable(name, frame_variable(view, row->frame), namer->is_loose);
        return true;
    case KEY_PHASE:
        g_string_append(name, thread->phase ?: "");
        return true;
    default:
        g_string_append_printf(name, "%u", value);
        return true;
    }
}

static char *name_row(const struct namer *namer, const struct breakdown *breakdown, uint32_t row)
{
    GString *name = g_string_new(NULL);
    bool has_name = true;
    for (uint32_t index = 0; index < breakdown->keys.count; index++)
        has_name &=
            name_value(name, namer, breakdown, &breakdown->rows[row], breakdown->keys.keys[index]);
    return g_string_free(name, !has_name);
}

/* Rows come by falling cost, so of several with one name the costliest go together. */
static void match_round(const struct namer *namer, uint32_t *partners, bool *is_taken)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint32_t *nexts = id_array_create(namer->after->row_count);
    for (uint32_t row = namer->after->row_count; row-- > 0;) {
        if (is_taken[row])
            continue;
        char *name = name_row(namer, namer->after, row);
        nexts[row] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, name)) - 1;
        g_hash_table_insert(firsts, name, GUINT_TO_POINTER(row + 1));
    }
    for (uint32_t row = 0; row < namer->before->row_count; row++) {
        char *name = partners[row] == NO_ID ? name_row(namer, namer->before, row) : NULL;
        uint32_t partner = name ? GPOINTER_TO_UINT(g_hash_table_lookup(firsts, name)) - 1 : NO_ID;
        if (partner == NO_ID) {
            g_free(name);
            continue;
        }
        partners[row] = partner;
        is_taken[partner] = true;
        g_hash_table_insert(firsts, name, GUINT_TO_POINTER(nexts[partner] + 1));
    }
}

uint32_t *match_rows(const struct breakdown *before, const struct breakdown *after)
{
    g_autofree uint32_t *functions = match_functions(before->view, after->view);
    OWNED(line_matcher) *lines = line_matcher_create(before->view->profile, after->view->profile);
    g_autofree bool *is_taken = g_new0(bool, after->row_count + 1);
    uint32_t *partners = id_array_create(before->row_count);
    for (int is_loose = 0; is_loose < 2; is_loose++)
        match_round(&(struct namer){before, after, functions, lines, is_loose}, partners, is_taken);
    return partners;
}
