#include <inttypes.h>
#include <string.h>

#include "cli/annotate/jump_arrows.h"
#include "cli/annotate/loop_notes.h"
#include "cli/output/table_text.h"

enum {
    MNEMONIC_WIDTH = 7,
    WIDTH_FOR_FILES = 110,
    WIDTH_FOR_SOURCE = 150,
    COLUMNS_PER_LANE = 25,
};

/* The rows of one stretch of code that are shown, with NULL for each gap. */
struct excerpt {
    const struct reading *reading;
    GPtrArray *rows;
    struct cost total;
    const char *main_file;      /* The one whose lines need no file name. */
    const struct id_map *files; /* From an interned path to its id. */
    const struct hot_loops *hot;
    char **margins;
};

static bool knows_jumps(const struct profile *profile, const struct annotated_instruction *row)
{
    return (profile->jump_count > 0 || profile_is_exact(profile)) &&
           row->instruction.flow == FLOW_BRANCH;
}

static void add_data_row(struct table *table, size_t index, const void *context)
{
    const struct excerpt *excerpt = context;
    const struct view *view = excerpt->reading->view;
    const struct annotated_instruction *row = excerpt->rows->pdata[index];
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_format(&row->instruction, text);
    table_add_text(table, profile_module_name(view->profile, row->module));
    table_add_number(table, row->instruction.address, 0);
    table_add_text(table, row->function);
    table_add_text(table, row->file);
    table_add_number(table, row->line, 0);
    add_cost_values(table, view, &row->costs);
    table_add_text(table, text);
    table_add_number(table, row->instruction.target, 0);
    table_add_text(table, row->callee);
    if (row->taken > 0 || knows_jumps(view->profile, row))
        table_add_count(table, row->taken);
    else
        table_add_unknown(table);
}

static void print_data(const struct listing_request *request,
                       const struct code_annotation *annotation, const bool *is_shown)
{
    static const char *const places[] = {"module", "address", "function", "file", "line"};
    static const char *const details[] = {"instruction", "target", "callee", "taken"};
    OWNED(table) *table = table_create(&request->reading->output);
    table_add_data_columns(table, places, G_N_ELEMENTS(places));
    add_cost_keys(table);
    table_add_data_columns(table, details, G_N_ELEMENTS(details));
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (uint32_t index = 0; index < annotation->row_count; index++) {
        if (is_shown[index])
            g_ptr_array_add(rows, &annotation->rows[index]);
    }
    struct excerpt excerpt = {.reading = request->reading, .rows = rows};
    table->maker = (struct row_maker){add_data_row, &excerpt, rows->len};
    json_t *head = listing_json_head(request);
    json_object_set_new(head, "loops", loop_notes_json(request));
    table_print(table, head);
}

static char **draw_margins(const struct excerpt *excerpt)
{
    const struct reading *reading = excerpt->reading;
    struct id_map rows = {0};
    for (uint32_t index = 0; index < excerpt->rows->len; index++) {
        const struct annotated_instruction *row = excerpt->rows->pdata[index];
        if (row)
            id_map_intern(&rows, row->instruction.address, index);
    }
    g_autoptr(GArray) arrows = g_array_new(false, false, sizeof(struct arrow));
    for (uint32_t index = 0; index < excerpt->rows->len; index++) {
        const struct annotated_instruction *row = excerpt->rows->pdata[index];
        if (!row || row->instruction.flow == FLOW_CALL ||
            (knows_jumps(reading->profile, row) && row->taken == 0))
            continue;
        struct arrow arrow = {index, id_map_find(&rows, row->instruction.target)};
        if (arrow.to != NO_ID)
            g_array_append_val(arrows, arrow);
    }
    id_map_deinit(&rows);
    return draw_arrows(arrows, excerpt->rows->len,
                       MAX(reading->output.terminal.width / COLUMNS_PER_LANE, 1));
}

static char *describe_instruction(const struct annotated_instruction *row,
                                  const struct excerpt *excerpt)
{
    const struct reading *reading = excerpt->reading;
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_format(&row->instruction, text);
    int mnemonic = (int)strcspn(text, " ");
    g_autofree char *callee =
        row->callee ? fit_function_name(row->callee, reading->output.terminal.width * 3 / 10)
                    : NULL;
    GString *result = g_string_new(NULL);
    g_string_printf(result, "%-*.*s %s", MNEMONIC_WIDTH, mnemonic, text,
                    callee ? callee : text + mnemonic + (text[mnemonic] != '\0'));
    if (knows_jumps(reading->profile, row) && row->taken > 0)
        g_string_append_printf(
            result, "  taken %s",
            row->costs.executions && reading->output.terminal.width < WIDTH_FOR_FILES
                ? format_share((double)row->taken / (double)row->costs.executions).text
                : format_count(row->taken).text);
    g_autofree char *walk =
        describe_access_at(reading->profile, excerpt->hot, row->module, row->instruction.address);
    if (walk)
        g_string_append_printf(result, "  %s", walk);
    return g_strchomp(g_string_free(result, false));
}

static void add_source(struct table *table, const struct profile *profile,
                       const struct excerpt *excerpt, const struct annotated_instruction *row)
{
    g_autofree char *file = row->file != excerpt->main_file ? g_path_get_basename(row->file) : NULL;
    g_autofree char *place = !file ? g_strdup_printf("%u", row->line)
                             : table->output->terminal.width >= WIDTH_FOR_FILES
                                 ? g_strdup_printf("%s:%u", file, row->line)
                                 : g_strdup_printf("(%u)", row->line);
    table_add_cell(table, NULL, place)->style = STYLE_FAINT;
    uint32_t id = id_map_find(excerpt->files, (uintptr_t)row->file);
    g_autofree char *text = expanded_source_line(profile_source(profile, id), row->line);
    table_add_cell(table, NULL, g_strchug(text))->style = STYLE_FAINT;
}

static void add_text_row(struct table *table, size_t index, const void *context)
{
    const struct excerpt *excerpt = context;
    const struct view *view = excerpt->reading->view;
    const struct annotated_instruction *row = excerpt->rows->pdata[index];
    const struct annotated_instruction *previous = index ? excerpt->rows->pdata[index - 1] : NULL;
    add_cost_cells(table, view, row ? row->costs.inclusive : (struct cost){0},
                   row ? &(struct row_costs){.executions = row->costs.executions} : NULL,
                   excerpt->total);
    g_autofree char *address =
        row ? g_strdup_printf("%" PRIx64, row->instruction.address) : g_strdup("⋮");
    g_autofree char *text = row ? describe_instruction(row, excerpt) : g_strdup("");
    table_add_cell(table, NULL, address)->style = STYLE_FAINT;
    struct cell *cell = table_add_cell(table, NULL, text);
    cell->prefix = g_strdup(excerpt->margins[index]);
    cell->style =
        row && cost_share(row->costs.inclusive, excerpt->total) >= 0.05 ? STYLE_BOLD : STYLE_PLAIN;
    if (row && row->line && row->file &&
        (!previous || previous->line != row->line || previous->file != row->file)) {
        add_source(table, view->profile, excerpt, row);
    } else {
        table_add_unknown(table);
        table_add_unknown(table);
    }
}

static void print_excerpt(struct excerpt excerpt)
{
    const struct output *output = &excerpt.reading->output;
    OWNED(table) *table = table_create(output);
    add_cost_columns(table);
    table_add_column(table, (struct column){NULL, "Address", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_TEXT, 0});
    table_add_column(table, (struct column){NULL, "Line", COLUMN_NUMBER, 1});
    table_add_column(table,
                     (struct column){NULL, output->terminal.width >= WIDTH_FOR_SOURCE ? "" : NULL,
                                     COLUMN_TEXT, 2});
    excerpt.margins = draw_margins(&excerpt);
    table->maker = (struct row_maker){add_text_row, &excerpt, excerpt.rows->len};
    table_print(table, NULL);
    g_strfreev(excerpt.margins);
}

static void print_holder(const struct reading *reading, const struct annotated_instruction *row)
{
    const struct terminal *terminal = &reading->output.terminal;
    g_autofree char *text = g_strdup_printf("%s in %s", row->holder ? row->holder : "code",
                                            profile_module_name(reading->profile, row->module));
    g_autofree char *fitted = text_cut(text, terminal->width, CUT_MIDDLE);
    terminal_print(terminal, STYLE_FAINT, "\n%s\n", fitted);
}

void print_code_listing(const struct listing_request *request,
                        const struct code_annotation *annotation)
{
    const struct reading *reading = request->reading;
    const struct annotated_instruction *rows = annotation->rows;
    g_autofree uint64_t *costs = g_new(uint64_t, annotation->row_count + 1);
    for (uint32_t row = 0; row < annotation->row_count; row++)
        costs[row] = MAX(rows[row].costs.inclusive.amount, rows[row].costs.executions > 0);
    g_autofree bool *is_shown = choose_rows(request, costs, annotation->row_count);
    if (!reading_is_text(reading)) {
        print_data(request, annotation, is_shown);
        return;
    }
    print_subject(request, "These instructions", &annotation->total);
    const struct subject *subject = request->subject;
    uint32_t file =
        subject->functions ? reading->profile->functions[subject->function].file : subject->file;
    OWNED(hot_loops) *hot = find_subject_loops(request);
    struct id_map files = {0};
    for (uint32_t id = 0; id < reading->profile->file_count; id++)
        id_map_intern(&files, (uintptr_t)reading->profile->files[id].path, id);
    for (uint32_t first = 0, row = 0; first < annotation->row_count; first = row) {
        g_autoptr(GPtrArray) shown = g_ptr_array_new();
        uint64_t next_address = 0;
        bool has_cost = false;
        for (; row < annotation->row_count && rows[row].extent == rows[first].extent &&
               rows[row].module == rows[first].module;
             row++) {
            if (!is_shown[row])
                continue;
            if (shown->len > 0 && rows[row].instruction.address != next_address)
                g_ptr_array_add(shown, NULL);
            g_ptr_array_add(shown, (void *)&rows[row]);
            next_address = rows[row].instruction.address + rows[row].instruction.size;
            has_cost |= costs[row] > 0;
        }
        if (!has_cost)
            continue;
        print_holder(reading, &rows[first]);
        print_excerpt((struct excerpt){reading, shown, annotation->total.inclusive,
                                       profile_file_path(reading->profile, file), .files = &files,
                                       .hot = hot});
    }
    id_map_deinit(&files);
    print_loop_notes(request, hot, annotation->total.inclusive);
}
