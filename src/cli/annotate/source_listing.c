#include <string.h>

#include "cli/annotate/loop_notes.h"
#include "cli/output/charge_cells.h"
#include "cli/output/table_text.h"
#include "cli/reading/captions.h"

enum {
    CALLS_PER_LINE = 5,
    LEAST_ROOM = 20,
    PIECES_PER_LINE = 4,
};

static const double least_call_share = 0.001;

/* The lines of one file. */
struct section {
    const struct annotated_line *lines;
    const bool *is_shown;
    uint32_t count;
    const struct source_text *source;
    struct cost total;
};

static json_t *json_calls(const struct view *view, const struct annotated_line *line)
{
    json_t *calls = json_array();
    for (uint32_t index = 0; index < line->call_count; index++) {
        const struct call_site *site = line->calls[index];
        json_array_append_new(
            calls,
            json_pack("{so so so sb}", "function",
                      json_text(view->profile->functions[site->callee].name), "calls",
                      site->calls ? json_count(site->calls) : json_null(), "inclusive",
                      json_cost(&view->measure, site->inclusive), "inlined", site->is_inlined));
    }
    return calls;
}

static void print_data(const struct listing_request *request,
                       const struct source_annotation *annotation, const bool *is_shown)
{
    static const char *const states[] = {[SOURCE_CURRENT] = "current",
                                         [SOURCE_SAVED] = "saved",
                                         [SOURCE_SUSPECT] = "suspect",
                                         [SOURCE_MISSING] = "missing"};
    const struct view *view = request->reading->view;
    bool is_json = request->reading->output.format == FORMAT_JSON;
    OWNED(table) *table = table_create(&request->reading->output);
    table_add_column(table, (struct column){.key = "file"});
    table_add_column(table, (struct column){.key = "line"});
    table_add_column(table, (struct column){.key = "function"});
    add_cost_keys(table);
    add_charge_columns(table, view, 0);
    table_add_column(table, (struct column){.key = "source"});
    table_add_column(table, (struct column){.key = "source_state"});
    table_add_column(table, (struct column){.key = is_json ? "callees" : NULL});
    for (uint32_t row = 0; row < annotation->line_count; row++) {
        const struct annotated_line *line = &annotation->lines[row];
        if (!is_shown[row])
            continue;
        const struct source_text *source = profile_source(view->profile, line->file);
        table_add_text(table, profile_file_path(view->profile, line->file));
        table_add_number(table, line->number, 0);
        table_add_function(table, view->profile, line->function);
        add_cost_values(table, view, &line->costs);
        add_charge_cells(table, view, &line->charge, line->costs.self);
        table_add_text(table, source_line(source, line->number));
        table_add_text(table, states[source->state]);
        table_add_cell(table, is_json ? json_calls(view, line) : NULL, NULL);
    }
    json_t *head = listing_json_head(request);
    json_object_set_new(head, "loops", loop_notes_json(request));
    table_print(table, head);
}

static size_t common_indent(const struct section *section)
{
    size_t indent = SIZE_MAX;
    for (uint32_t row = 0; row < section->count; row++) {
        g_autofree char *text =
            section->is_shown[row]
                ? expanded_source_line(section->source, section->lines[row].number)
                : NULL;
        if (text && *text)
            indent = MIN(indent, strspn(text, " "));
    }
    return indent;
}

/* A section's table while it is filled. */
struct layout {
    struct table *table;
    const struct view *view;
    const struct section *section;
    size_t indent; /* That all its lines share, and lose. */
    unsigned room; /* For the text of a line. */
};

static void add_remark(const struct layout *layout, const char *mark, const char *text,
                       enum style style)
{
    add_cost_cells(layout->table, layout->view, (struct cost){0}, NULL, layout->section->total);
    table_add_cell(layout->table, NULL, mark)->style = STYLE_FAINT;
    table_add_cell(layout->table, NULL, text)->style = style;
}

static void add_calls(const struct layout *layout, const struct annotated_line *line,
                      unsigned indent)
{
    for (uint32_t index = 0; index < MIN(line->call_count, CALLS_PER_LINE); index++) {
        const struct call_site *site = line->calls[index];
        if (cost_share(site->inclusive, layout->section->total) < least_call_share)
            break;
        const char *note = site->is_inlined           ? ", inlined"
                           : site->inclusive_is_bound ? ", at most"
                                                      : "";
        g_autofree char *fitted =
            fit_function_name(layout->view->profile->functions[site->callee].name,
                              layout->room - indent - 2 - strlen(note));
        g_autofree char *text = g_strdup_printf("%*s↳ %s%s", (int)indent, "", fitted, note);
        add_cost_cells(layout->table, layout->view, site->inclusive,
                       &(struct row_costs){.executions = site->calls}, layout->section->total);
        table_add_unknown(layout->table);
        table_add_cell(layout->table, NULL, text)->style = STYLE_COMMAND;
    }
}

/* Just past the last space or operator in the latter half that has the fewest brackets open. */
static const char *find_break(const char *start, const char *limit)
{
    const char *best = limit;
    int depth = 0, least_depth = INT_MAX;
    for (const char *next = start; next < limit; next++) {
        depth += (*next == '(' || *next == '[') - (*next == ')' || *next == ']');
        bool is_operator = strchr("*/", *next) && next[1] != '*';
        if ((*next == ' ' || is_operator) && next > start + (limit - start) / 2 &&
            depth <= least_depth) {
            best = next + 1;
            least_depth = depth;
        }
    }
    return best;
}

/* Takes the next piece of at most `room` characters off `*text`. */
static char *take_piece(const char **text, unsigned room)
{
    const char *start = *text, *end = start + strlen(start);
    if (g_utf8_strlen(start, -1) > room)
        end = find_break(start, g_utf8_offset_to_pointer(start, room));
    *text = end + strspn(end, " ");
    return g_strchomp(g_strndup(start, (size_t)(end - start)));
}

/* A line with cost is wrapped, since its end may be what is slow. Others are cut. */
static void add_line(const struct layout *layout, const struct annotated_line *line)
{
    g_autofree char *whole = expanded_source_line(layout->section->source, line->number);
    const char *rest =
        line->number ? whole + MIN(layout->indent, strlen(whole)) : "(code without a line)";
    unsigned indent = MIN((unsigned)strspn(rest, " ") + 2, layout->room / 3);
    double share = cost_share(line->costs.inclusive, layout->section->total);
    enum style style = share >= 0.1 ? STYLE_BOLD : share > 0 ? STYLE_PLAIN : STYLE_FAINT;
    g_autofree char *first = take_piece(&rest, share >= least_call_share ? layout->room : UINT_MAX);
    add_cost_cells(layout->table, layout->view, line->costs.self, &line->costs,
                   layout->section->total);
    table_add_number(layout->table, line->number, 0)->style = STYLE_FAINT;
    table_add_cell(layout->table, NULL, first)->style = style;
    for (unsigned count = 2; *rest; count++) {
        g_autofree char *piece =
            take_piece(&rest, count < PIECES_PER_LINE ? layout->room - indent : UINT_MAX);
        g_autofree char *text = g_strdup_printf("%*s%s", (int)indent, "", piece);
        add_remark(layout, NULL, text, style);
    }
    g_autofree char *charge =
        describe_charge(layout->view->profile, &line->charge, line->costs.self);
    if (charge && share >= least_call_share) {
        g_autofree char *text = g_strdup_printf(
            "%*s%s%s", (int)indent, "", g_ascii_isdigit(*charge) ? "of which " : "", charge);
        add_remark(layout, NULL, text, STYLE_COMMAND);
    }
    add_calls(layout, line, indent);
}

static struct table *fill_table(const struct reading *reading, const struct section *section,
                                unsigned room)
{
    struct layout layout = {table_create(&reading->output), reading->view, section,
                            common_indent(section), MAX(room, LEAST_ROOM)};
    add_cost_columns(layout.table);
    table_add_column(layout.table, (struct column){NULL, "Line", COLUMN_NUMBER, 0});
    table_add_column(layout.table, (struct column){NULL, "", COLUMN_TEXT, 0});
    uint32_t previous = 0;
    for (uint32_t row = 0; row < section->count; row++) {
        const struct annotated_line *line = &section->lines[row];
        if (!section->is_shown[row])
            continue;
        if (previous && line->number > previous + 1 && section->source->line_count > 0)
            add_remark(&layout, "⋮", NULL, STYLE_PLAIN);
        add_line(&layout, line);
        previous = line->number;
    }
    return layout.table;
}

static void print_file_heading(const struct listing_request *request, uint32_t file,
                               enum source_state state)
{
    const struct terminal *terminal = &request->reading->output.terminal;
    const char *path = request->reading->profile->files[file].path;
    g_autofree char *fitted = text_cut(path, terminal->width, CUT_START);
    if (file != request->subject->file)
        terminal_print(terminal, STYLE_FAINT, "%s\n", fitted);
    if (state == SOURCE_CURRENT)
        return;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *warning =
        g_strdup_printf("%s %s.%s", name, source_state_warning(state),
                        state == SOURCE_MISSING ? " Say where it is with --source-dir." : "");
    print_warning(terminal, warning);
}

static void print_section(const struct listing_request *request, const struct section *section)
{
    /* The widths of the costs decide how much room the text has. */
    OWNED(table) *draft = fill_table(request->reading, section, UINT16_MAX);
    OWNED(table) *table = fill_table(request->reading, section, table_room_in_last_column(draft));
    if (table_row_count(table) == 0)
        return;
    if (section->lines->file != NO_ID)
        print_file_heading(request, section->lines->file, section->source->state);
    putchar('\n');
    table_print(table, NULL);
}

void print_source_listing(const struct listing_request *request,
                          const struct source_annotation *annotation)
{
    const struct profile *profile = request->reading->profile;
    const struct annotated_line *lines = annotation->lines;
    g_autofree uint64_t *costs = g_new(uint64_t, annotation->line_count + 1);
    for (uint32_t row = 0; row < annotation->line_count; row++)
        costs[row] = MAX(lines[row].costs.inclusive.amount, lines[row].call_count > 0);
    g_autofree bool *is_shown = choose_rows(request, costs, annotation->line_count);
    if (!reading_is_text(request->reading)) {
        print_data(request, annotation, is_shown);
        return;
    }
    const struct function *function =
        request->subject->functions ? &profile->functions[request->subject->function] : NULL;
    for (uint32_t row = 0; function && function->line && row < annotation->line_count; row++)
        is_shown[row] |= lines[row].file == function->file && lines[row].number == function->line;

    print_subject(request, "Self", &annotation->total);
    const struct row_costs *total = &annotation->total;
    for (uint32_t first = 0, after; first < annotation->line_count; first = after) {
        for (after = first;
             after < annotation->line_count && lines[after].file == lines[first].file;)
            after++;
        if (first > 0 && lines[first].file != NO_ID)
            putchar('\n');
        print_section(request,
                      &(struct section){lines + first, is_shown + first, after - first,
                                        profile_source(profile, lines[first].file),
                                        total->inclusive.amount ? total->inclusive
                                                                : request->reading->view->total});
    }
    OWNED(hot_loops) *hot = find_subject_loops(request);
    print_loop_notes(request, hot, total->inclusive);
}
