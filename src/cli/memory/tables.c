#include "cli/memory/tables.h"

#include "cli/output/cost_cells.h"
#include "support/array.h"

enum {
    IF_FILLED = 2 /* An optional column that stays, however short room is, unless it is blank. */
};

/* Zero is blank in text. */
static struct cell *add_size(struct table *table, uint64_t size, const char *mark)
{
    g_autofree char *text = g_strconcat(mark, format_bytes(size).text, NULL);
    return table_add_cell(table, json_count(size), size ? text : NULL);
}

static void add_count(struct table *table, uint64_t count, const char *mark)
{
    g_autofree char *text = g_strconcat(mark, format_short_count(count).text, NULL);
    table_add_cell(table, json_count(count), count ? text : NULL);
}

static void add_line(struct table *table, const struct memory_report *report,
                     const struct heap_line *line)
{
    const struct profile *profile = report->view->profile;
    const struct location *location = &profile->locations[line->location];
    const uint64_t *amounts = line->amounts;
    uint64_t unfreed_error = heap_error(amounts[HEAP_UNFREED_VARIANCE]);
    add_size(table, amounts[HEAP_PEAK], "")->style = heat_style(
        (double)amounts[HEAP_PEAK] / (double)MAX(report->heap->total.amounts[HEAP_PEAK], 1));
    add_size(table, heap_error(amounts[HEAP_PEAK_VARIANCE]), "±")->style = STYLE_FAINT;
    /* In text, only where it tells something. */
    uint64_t touched = heap_touched(line);
    table_add_cell(table, json_count(touched),
                   is_mostly_touched(line) ? NULL : format_bytes(touched).text);
    add_size(table, steady_growth(&line->live), "+");
    uint64_t calls_error = heap_error(amounts[HEAP_ALLOCATIONS_VARIANCE]);
    const char *mark = calls_error ? "~" : "";
    add_size(table, amounts[HEAP_ALLOCATED], mark);
    add_count(table, amounts[HEAP_ALLOCATIONS], mark);
    add_count(table, calls_error, "");
    add_count(table, amounts[HEAP_TEMPORARIES], mark);
    add_size(table, amounts[HEAP_UNFREED], unfreed_error ? "~" : "");
    add_size(table, unfreed_error, "");
    add_size(table, line->summed_peak, "");
    table_add_text(table, line->variable);
    table_add_place(table, profile, line->location);
    table_add_text(table, profile_module_name(profile, location->module));
}

static int by_amount(const void *left, const void *right, void *amount)
{
    const struct heap_line *first = *(void *const *)left, *second = *(void *const *)right;
    int which = GPOINTER_TO_INT(amount);
    return compare_values(second->amounts[which], first->amounts[which]);
}

size_t fill_line_table(struct table *table, const struct memory_report *report, size_t limit)
{
    const struct column columns[] = {
        {"peak", "Peak", COLUMN_NUMBER, 0},
        {"peak_error", "Error", COLUMN_NUMBER, IF_FILLED},
        {"touched", "Touched", COLUMN_NUMBER, IF_FILLED},
        {"growth", "Growth", COLUMN_NUMBER, IF_FILLED},
        {"allocated", "Allocated", COLUMN_NUMBER, 0},
        {"allocations", "Calls", COLUMN_NUMBER, 0},
        {.key = "allocations_error"},
        {"temporaries", "Temporary", COLUMN_NUMBER, report->order != HEAP_TEMPORARIES},
        {"unfreed", "Unfreed", COLUMN_NUMBER, 0},
        {.key = "unfreed_error"},
        {.key = "summed_peak"},
        {"variable", "Variable", COLUMN_PATH, 0},
        {"function", "Function", COLUMN_FUNCTION, 0},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    table_add_source_columns(table, "Source", 0);
    table_add_column(table, (struct column){.key = "module"});
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (uint32_t index = 0; report->heap && index < report->heap->line_count; index++)
        g_ptr_array_add(lines, &report->heap->lines[index]);
    g_ptr_array_sort_with_data(lines, by_amount, GINT_TO_POINTER(report->order));
    for (size_t index = 0; index < MIN(lines->len, limit); index++)
        add_line(table, report, lines->pdata[index]);
    for (size_t cell = 0; cell < table->cell_count; cell++) {
        struct column *column = &table->columns[cell % table->column_count];
        if (column->optional == IF_FILLED && table->cells[cell].text)
            column->optional = 0;
    }
    return lines->len;
}

size_t fill_static_table(struct table *table, const struct memory_report *report, size_t limit)
{
    static const struct column columns[] = {
        {"size", "Static", COLUMN_NUMBER, 0},
        {"variable", "Variable", COLUMN_TEXT, 0},
        {"scope", "In", COLUMN_FUNCTION, 0},
        {.key = "file"},
        {.key = "line"},
        {NULL, "Source", COLUMN_PATH, 0},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    size_t count = report->statics ? report->statics->large_count : 0;
    for (size_t index = 0; index < MIN(count, limit); index++) {
        const struct static_variable *variable = report->statics->large[index];
        g_autofree char *source = describe_path_line(variable->file, variable->line);
        table_add_bytes(table, variable_size(variable));
        table_add_text(table, variable->name);
        table_add_text(table, variable->scope);
        table_add_text(table, variable->file);
        table_add_number(table, variable->line, 0);
        table_add_cell(table, NULL, source);
    }
    return count;
}

size_t fill_size_table(struct table *table, const struct memory_report *report, size_t limit)
{
    static const struct column columns[] = {
        {"rank", "Rank", COLUMN_NUMBER, 0},
        {"host", "Host", COLUMN_TEXT, 2},
        {"pid", "Process", COLUMN_NUMBER, 1},
        {"peak_resident", "Resident", COLUMN_NUMBER, 0},
        {"peak_heap", "Heap", COLUMN_NUMBER, 0},
        {"bytes_read", "Read", COLUMN_NUMBER, 0},
        {"bytes_written", "Written", COLUMN_NUMBER, 0},
        {"command", "Command", COLUMN_TEXT, 3},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (size_t index = 0; index < MIN(report->sizes->count, limit); index++) {
        const struct process_size *row = &report->sizes->rows[index];
        const struct process *process = &report->view->profile->processes[row->process];
        table_add_number(table, process->rank, NO_ID);
        table_add_text(table, process->host);
        table_add_number(table, process->pid, 0);
        table_add_bytes(table, row->peak_resident);
        table_add_known_bytes(table, row->peak_heap, report->heap);
        table_add_bytes(table, row->bytes_read);
        table_add_bytes(table, row->bytes_written);
        table_add_text(table, process->command);
    }
    return report->sizes->count;
}

size_t fill_time_table(struct table *table, const struct memory_report *report, size_t limit)
{
    static const struct column columns[] = {
        {.key = "from"},
        {"to", "Until", COLUMN_NUMBER, 0},
        {"resident", "Resident", COLUMN_NUMBER, 0},
        {"heap", "Heap", COLUMN_NUMBER, 0},
        {NULL, "", COLUMN_LABEL, 1},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    if (report->process == NO_ID)
        return 0;
    const struct profile *profile = report->view->profile;
    const struct process *process = &profile->processes[report->process];
    const struct footprint *footprint = process_footprint(profile, report->process);
    struct size_history history = size_history_of(profile, report->process);
    for (uint32_t step = 0; step < MIN(TIME_STEPS, limit); step++) {
        table_add_seconds(table, step ? (double)step_end(process, step - 1) / 1e9 : 0);
        table_add_seconds(table, (double)step_end(process, step) / 1e9);
        table_add_known_bytes(table, history.resident.sizes[step], footprint);
        table_add_known_bytes(table, history.heap.sizes[step], report->heap);
        table_add_bar(table, footprint ? (double)history.resident.sizes[step] /
                                             (double)footprint->peak_resident
                                       : 0);
    }
    return TIME_STEPS;
}
