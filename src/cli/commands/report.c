#include <string.h>

#include "analysis/loops/loops.h"
#include "analysis/parallel/runtimes.h"
#include "analysis/view/quality.h"
#include "cli/mpi/remarks.h"
#include "cli/output/table_text.h"
#include "cli/reading/captions.h"
#include "cli/reading/reading.h"
#include "cli/reading/remarks.h"
#include "cli/report/breakdown_table.h"
#include "cli/report/with.h"
#include "profile/loading/load_periods.h"
#include "support/error.h"

static bool parse_report_options(struct report_options *options, const struct arguments *arguments,
                                 GError **error)
{
    enum row_order order = ORDER_BY_SELF;
    if (!argument_choice(arguments, "sort", &order, error))
        return false;
    options->sorts_by_inclusive = order == ORDER_BY_INCLUSIVE;
    return key_list_parse(&options->keys, argument_text(arguments, "by") ?: "function", error);
}

static void print_legend(const struct reading *reading, const struct report_options *options,
                         struct table *table, const struct report_result *result)
{
    reading_end_table();
    g_autofree char *growth = result->growth;
    if (growth)
        reading_print_remark(reading, "%s", growth);
    if (key_list_has(&options->keys, KEY_PHASE) &&
        profile_periods(reading->profile)->phases->len < 2)
        reading_print_remark(reading,
                             "The run had no phases. For some: sonde record --phase-at FUNCTION");
    else if (table_shows_column(table, "entries"))
        reading_print_remark(reading, "Steps is how often a phase began.");
    reading_print_rest(reading, result->row_count, "rows");
    if (result->hides_nested_rows && result->row_count <= reading->output.top)
        reading_print_remark(reading, "These are the costliest of each group; --top 0 shows all.");
    if (reading->view->measure.is_sampled && table_shows_column(table, "self_error"))
        reading_print_remark(
            reading, "± is the sampling error of the share, in points, at 95%% confidence.");
    if (reading->view->measure.is_rate)
        reading_print_remark(reading, "Each row shows how many went wrong, and its own rate.");
    if (result->shows_bounds && table_shows_column(table, "inclusive"))
        reading_print_remark(
            reading,
            "≤ marks code in a cycle of calls: it is exact unless the code ran nested in itself.");
    if (reading->profile->is_tree_estimated && key_list_has(&options->keys, KEY_REGION))
        reading_print_estimate(reading, "The costs of regions are estimates");
    else if (result->shows_estimates && !reading->profile->is_tree_estimated)
        reading_explain_estimated_lines(reading);
    if (reading->view->loops && !reading->view->whole)
        reading_print_remark(reading, "[outside loops] includes functions, such as pow, that loops "
                                      "call. --mine charges libraries to your loops.");
    if (reading->view->loops && !reading->view->loops->knows_trips)
        reading_print_remark(reading, "For trip counts: sonde record --exact PROGRAM");
    else if (reading->view->loops && table_shows_column(table, "trips"))
        reading_print_remark(reading,
                             "Trips is the mean number of iterations per entry, as compiled: a "
                             "vectorised or unrolled loop does several of the source's in one.");
    g_autofree char *runtimes =
        reading_is_text(reading) ? describe_runtime_cost(reading->view) : NULL;
    if (runtimes)
        reading_print_remark(reading, "%s", runtimes);
    remark_on_mpi_library(reading);
    bool wants_lines =
        key_list_has(&options->keys, KEY_LINE) || key_list_has(&options->keys, KEY_FILE);
    g_autofree char *hint = wants_lines ? missing_lines_hint(reading->view) : NULL;
    if (hint)
        reading_print_remark(reading, "%s", hint);
}

/* Takes over `lines`. */
static void print_obstacles(const struct reading *reading, struct table *table, char *lines)
{
    const struct terminal *terminal = &reading->output.terminal;
    g_auto(GStrv) each = lines && !table_shows_column(table, "obstacles")
                             ? g_strsplit(g_strchomp(lines), "\n", -1)
                             : NULL;
    if (each)
        terminal_print(terminal, STYLE_BOLD, "\nObstacles\n");
    for (char **line = each; line && *line; line++)
        terminal_wrap(terminal, STYLE_PLAIN, 0, *line);
    g_free(lines);
}

static bool check_loops(const struct reading *reading, GError **error)
{
    double share = reading->view->loops ? share_unsearched_for_loops(reading->view) : 0;
    if (share >= 1) {
        return fail(error,
                    "loops are found in machine code, and none is at hand for this profile.\n"
                    "Record with sonde, or give Callgrind --dump-instr=yes --collect-jumps=yes "
                    "and keep the binaries.");
    }
    if (share >= 0.01) {
        profile_add_note(reading->profile, true,
                         "%s of the cost is in code that is missing or has changed, and counts as "
                         "outside loops.",
                         format_share(share).text);
    }
    return true;
}

static json_t *report_json_head(const struct reading *reading)
{
    const struct view *view = reading->view;
    json_t *head = reading_json_head(reading);
    if (!profile_is_sampled(view->profile) && view->knows_inclusive &&
        reading->output.format == FORMAT_JSON) {
        struct runtime_cost runtime = runtime_cost_total(view);
        json_object_set_new(head, "in_mpi",
                            json_cost(&view->measure, (struct cost){.amount = runtime.mpi}));
        json_object_set_new(head, "in_openmp_runtime",
                            json_cost(&view->measure, (struct cost){.amount = runtime.openmp}));
    }
    return head;
}

static int run_report(const struct arguments *arguments, GError **error)
{
    struct report_options options;
    if (!parse_report_options(&options, arguments, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading || !check_loops(reading, error))
        return STATUS_ERROR;
    if (argument_given(arguments, "with"))
        return report_with(reading, arguments, &options.keys, error) ? STATUS_SUCCESS
                                                                     : STATUS_ERROR;
    OWNED(table) *table = table_create(&reading->output);
    struct report_result result = fill_report_table(table, reading_rows(reading), &options);
    reading_print_heading(reading);
    table_print(table, report_json_head(reading));
    print_obstacles(reading, table, result.obstacles);
    print_legend(reading, &options, table, &result);
    if (reading->by_variable && reading->by_variable->view.is_estimate)
        reading_print_remark(reading, "These are estimates: where code has several callers, each "
                                      "is taken to use its variables in the same proportions.");
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option report_options[] = {
    {.name = "by",
     .letter = 'b',
     .value = "KEY,...",
     .help = "Group by function (the default), line, loop, file, module, class, region, "
             "variable, thread, rank, process, part, phase or time. Keys nest."},
    {.name = "sort",
     .letter = 's',
     .value = "self|inclusive",
     .help = "Order the rows by this cost; self by default."},
    {.name = "with",
     .value = "OTHER",
     .help = "Join a sampled and an exact profile of one binary, for time per call, instructions "
             "per nanosecond and GFLOP/s."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde report", "The costliest functions of the newest profile here."},
    {"sonde report --by line --focus solve", "The costliest lines in solve and below it."},
    {"sonde report --by time,function", "How the run changes as it goes."},
    {"sonde report --by module,function --metric wall", "Running and blocked time, by library."},
    {"sonde report --by variable,line", "After record --cache: which arrays miss, and where."},
    {"sonde report timed.sonde --with exact.sonde --by loop", "GFLOP/s and trip counts of loops."},
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "[PROFILE...]",
    .summary = "Show where the cost went",
    .description =
        "Shows cost by function, or by other keys. Self cost was spent in the row's own code; "
        "inclusive cost adds what it called. Several profiles are summed, and the default is the "
        "newest in this folder.",
    .options = {report_options, selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .can_skip_estimate = true,
    .run = run_report,
};
