#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/reading/captions.h"
#include "cli/reading/joined.h"
#include "cli/report/key_labels.h"
#include "cli/report/loop_cells.h"
#include "cli/roofline/plot.h"
#include "support/error.h"
#include "support/shell.h"
#include "support/short_names.h"

static const struct column columns[] = {
    {"loop", NULL, COLUMN_LABEL, 0},
    {"function", NULL, COLUMN_LABEL, 0},
    {"module", NULL, COLUMN_LABEL, 0},
    {"file", NULL, COLUMN_LABEL, 0},
    {"line", NULL, COLUMN_NUMBER, 0},
    {"address", NULL, COLUMN_LABEL, 0},
    {NULL, "", COLUMN_LABEL, 0},
    {"time", "Time", COLUMN_NUMBER, 0},
    {"time_error", NULL, COLUMN_NUMBER, 0},
    {"threads", "Threads", COLUMN_NUMBER, 3},
    {"flops", NULL, COLUMN_NUMBER, 0},
    {"gflops", "GFLOP/s", COLUMN_NUMBER, 0},
    {"gbytes_L2", "L2", COLUMN_NUMBER, 0},
    {"gbytes_L3", "L3", COLUMN_NUMBER, 0},
    {"gbytes_memory", "Memory", COLUMN_NUMBER, 0},
    {"bytes_L2", NULL, COLUMN_NUMBER, 0},
    {"bytes_L3", NULL, COLUMN_NUMBER, 0},
    {"bytes_memory", NULL, COLUMN_NUMBER, 0},
    {"level", NULL, COLUMN_LABEL, 0},
    {"gbytes", NULL, COLUMN_NUMBER, 0},
    {"intensity", "Op./B", COLUMN_NUMBER, 1},
    {"bound", "Bound", COLUMN_LABEL, 0},
    {"of_ceiling", "Reaches", COLUMN_NUMBER, 0},
    {"ceiling", NULL, COLUMN_NUMBER, 0},
    {"vector_bits", NULL, COLUMN_NUMBER, 0},
    {NULL, "Function", COLUMN_PATH, 2},
    {NULL, "Line", COLUMN_PATH, 0},
};

static void add_place(struct table *table, const struct profile *profile, const struct loop *loop)
{
    g_autofree char *name = describe_loop(profile, loop);
    g_autofree char *address = g_strdup_printf("%#" PRIx64, loop->header);
    table_add_text(table, name);
    table_add_text(table, loop->source.function);
    table_add_text(table, profile_module_name(profile, loop->module));
    table_add_text(table, loop->source.file);
    table_add_number(table, loop->source.line, 0);
    table_add_text(table, address);
}

static void add_traffic(struct table *table, const struct roofline_row *row)
{
    for (enum data_level level = 0; level < LEVEL_COUNT; level++)
        table_add_real(table, row->traffic[level] / 1e9, 1);
    for (enum data_level level = 0; level < LEVEL_COUNT; level++)
        table_add_cell(table, isnan(row->traffic[level]) ? NULL : json_count(row->bytes[level]),
                       NULL);
    table_add_text(table, bound_name(row->level));
    table_add_real(table, row->traffic[row->level] / 1e9, 1);
    double intensity = roofline_intensity(row, row->level);
    table_add_real(table, intensity, intensity < 10 ? 3 : 0);
}

/* Room is short, so the function's column may be dropped. A loop without a line then needs it. */
static void add_labels(struct table *table, const struct breakdown *timed,
                       const struct roofline_row *row)
{
    struct key_label label = label_row(timed, row->rate->timed, KEY_LOOP);
    g_autofree char *whole = g_strndup(label.name ?: "", strlen(label.name ?: "") - label.extra);
    g_autofree char *function = bare_function_name(whole);
    g_autofree char *place = g_strjoin(" ", function, label.source, NULL);
    table_add_cell(table, NULL, function);
    table_add_cell(table, NULL, row->loop->source.line ? label.source : place);
    key_label_deinit(&label);
}

static void add_row(struct table *table, const struct roofline *roofline, uint32_t index)
{
    const struct roofline_row *row = &roofline->rows[index];
    const struct breakdown *timed = roofline->rates->timed;
    add_place(table, timed->view->profile, row->loop);
    table_add_cell(table, NULL, (char[]){plot_mark(roofline, index), '\0'})->style = STYLE_HOT;
    table_add_cell(table, json_cost(&timed->view->measure, row->rate->timed->self),
                   format_share(cost_share(row->rate->timed->self, timed->view->total)).text);
    table_add_sampling_error(table, timed->view, row->rate->timed->self);
    table_add_cell(table, json_count(row->threads),
                   roofline->ceilings->threads > 1 ? format_count(row->threads).text : NULL);
    table_add_count(table, row->operations);
    table_add_real(table, row->flops / 1e9, 2);
    add_traffic(table, row);
    table_add_text(table, bound_name(row->bound));
    g_autofree char *share = g_strdup_printf("%.0f%%", 100 * row->of_ceiling);
    table_add_cell(table, json_number(row->of_ceiling), share);
    table_add_real(table, row->ceiling / 1e9, 1);
    table_add_count(table, row->loop->vector_bits);
    add_labels(table, timed, row);
}

static void print_ceilings(const struct terminal *terminal, const struct ceilings *ceilings)
{
    const struct peaks *peaks = &ceilings->together;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Ceilings of %u thread%s on %s: %.0f GFLOP/s with %u-bit vectors",
                    ceilings->threads, plural(ceilings->threads), ceilings->host,
                    peaks->vector_flops / 1e9, ceilings->vector_bits);
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        if (peaks->bytes[level][MIX_TRIAD] > 0)
            g_string_append_printf(text, ", %s %.0f GB/s", bound_name(level),
                                   peaks->bytes[level][MIX_TRIAD] / 1e9);
    }
    terminal_wrap(terminal, STYLE_PLAIN, 0, text->str);
    fputc('\n', terminal->stream);
}

static void print_legend(const struct reading *reading, const struct roofline *roofline)
{
    uint64_t time = 0;
    for (uint32_t index = 0; index < roofline->row_count; index++)
        time += roofline->rows[index].rate->timed->self.amount;
    g_autofree char *timed = shell_word(roofline->timed->profile->paths[0]);
    g_autofree char *counted = shell_word(roofline->counted->profile->paths[0]);
    reading_end_table();
    reading_print_rest(reading, roofline->row_count, "loops");
    if (roofline->row_count == 0) {
        reading_print_remark(reading, "No loop has enough samples. Sample a longer run, or with "
                                      "a higher --rate, and count the same work.");
        return;
    }
    reading_print_remark(
        reading, "Loops with enough samples have %s of the time.%s",
        format_share(cost_share((struct cost){.amount = time}, roofline->timed->total)).text,
        roofline->timed->whole ? "" : " --mine adds the libraries that they call, such as pow.");
    reading_print_remark(
        reading, "L2, L3 and Memory are GB/s, with write-backs. Reaches is the share of the "
                 "ceiling that bounds the loop; latency means that it is far below all. Compute "
                 "with a small share means busy, but without wide vectors.");
    reading_print_remark(reading, "For the page: sonde html %s --with %s", timed, counted);
}

static void print_roofline(const struct reading *reading, const struct roofline *roofline)
{
    uint32_t shown = MIN(roofline->row_count, reading->output.top);
    OWNED(table) *table = table_create(&reading->output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (uint32_t index = 0; index < shown; index++)
        add_row(table, roofline, index);
    reading_print_heading(reading);
    if (reading_is_text(reading)) {
        print_ceilings(&reading->output.terminal, roofline->ceilings);
        print_roofline_plot(&reading->output.terminal, roofline, shown);
    }
    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "ceilings", ceilings_json(roofline->ceilings));
    table_print(table, head);
    print_legend(reading, roofline);
    reading_print_warnings(reading);
}

static int run_roofline(const struct arguments *arguments, GError **error)
{
    if (arguments->operand_count != 2)
        return fail_usage(error, "roofline needs two profiles of the same work, one for the time "
                                 "and one for the counts.\nRecord them with: sonde record PROGRAM, "
                                 "and: sonde record --roofline PROGRAM");
    if (!refuse_filters(arguments, "metric", "A roofline is of processor time.", error))
        return STATUS_USAGE;
    const char *const *paths = (const char *const *)arguments->operands;
    OWNED(reading) *first = reading_open_paths(arguments, paths, 1, error);
    OWNED(reading) *second = first ? reading_join(first, arguments, paths[1], error) : NULL;
    OWNED(roofline) *roofline = second ? roofline_of_readings(first, second, error) : NULL;
    if (!roofline)
        return STATUS_ERROR;
    print_roofline(first, roofline);
    return STATUS_SUCCESS;
}

static const struct command_example examples[] = {
    {"sonde roofline timed.sonde counted.sonde", "What limits each hot loop."},
    {"sonde roofline timed.sonde counted.sonde --focus solve",
     "Only the loops in and below solve."},
    {0},
};

const struct command roofline_command = {
    .name = "roofline",
    .operands = "SAMPLED COUNTED",
    .summary = "Show whether arithmetic or memory limits each hot loop",
    .description = "Takes each loop's time from a sampled run, and its operations and traffic from "
                   "a run of the same work under sonde record --roofline. Shows which of the "
                   "machine's ceilings bounds the loop, and how near it comes.",
    .options = {selection_options, output_options},
    .examples = examples,
    .joins_profiles = true,
    .run = run_roofline,
};
