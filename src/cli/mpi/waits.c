#include "cli/mpi/waits.h"

#include "cli/output/cost_cells.h"
#include "cli/reading/captions.h"

enum {
    OVERVIEW_CAUSES = 5
};

/* Of all waiting, for a cause to be in the overview; of a figure, for its error to be shown. */
static const double notable_share = 0.01;

void add_wait_columns(struct table *table)
{
    static const struct column columns[] = {
        {"wait", "Wait", COLUMN_NUMBER, 0},
        {"wait_error", "", COLUMN_NUMBER, 0},
        {"transfer", "Transfer", COLUMN_NUMBER, 3},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
}

static void add_error(struct table *table, double error, double figure)
{
    g_autofree char *text = g_strdup_printf("±%s", format_seconds(error / 1e9).text);
    table_add_cell(table, json_number(error / 1e9), error > notable_share * figure ? text : NULL)
        ->style = STYLE_FAINT;
}

void add_wait_cells(struct table *table, const struct mpi_wait *wait)
{
    double unit = wait->is_known ? 1 : NAN, waiting = wait->waiting.amount * unit;
    table_add_cell(table, json_number(waiting / 1e9),
                   waiting > 0 ? format_seconds(waiting / 1e9).text : NULL);
    add_error(table, mpi_wait_error(wait) * unit, waiting);
    table_add_seconds(table, mpi_transfer(wait) * unit / 1e9);
}

static void fill_data(struct table *table, const struct view *view, const struct wait_cause *causes,
                      uint32_t count)
{
    static const char *const keys[] = {"caused", "caused_error", "rank", "function",   "file",
                                       "line",   "callee",       "call", "is_transfer"};
    table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
    for (uint32_t row = 0; row < count; row++)
        table_add_object(table, mpi_cause_json(view, &causes[row]));
}

static void fill_text(struct table *table, const struct profile *profile,
                      const struct wait_cause *causes, uint32_t count, double waiting)
{
    static const struct column opening[] = {
        {NULL, "Caused", COLUMN_NUMBER, 0}, {NULL, "", COLUMN_NUMBER, 0},
        {NULL, "", COLUMN_LABEL, 4},        {NULL, "Late rank", COLUMN_NUMBER, 0},
        {NULL, "In", COLUMN_FUNCTION, 0},
    };
    static const struct column closing[] = {
        {NULL, "Calling", COLUMN_FUNCTION, 3},
        {NULL, "Others wait in", COLUMN_LABEL, 0},
    };
    table_add_columns(table, opening, G_N_ELEMENTS(opening));
    table_add_source_columns(table, "Line", 0);
    table_add_columns(table, closing, G_N_ELEMENTS(closing));
    for (const struct wait_cause *cause = causes; cause < causes + count; cause++) {
        double share = MIN(cause->caused / waiting, 1);
        table_add_seconds(table, cause->caused / 1e9);
        add_error(table, cause->error, cause->caused);
        table_add_bar(table, share)->style = heat_style(share);
        table_add_number(table, cause->rank, NO_ID);
        table_add_place(table, profile, cause->location)->style = STYLE_BOLD;
        table_add_function(table, profile, cause->callee);
        table_add_text(table, cause->call);
    }
}

static void explain_causes(const struct reading *reading, const struct mpi_analysis *analysis,
                           const struct wait_cause *causes, uint32_t count)
{
    double waiting = analysis->wait.waiting.amount, unexplained = waiting;
    for (uint32_t index = 0; index < count; index++)
        unexplained -= causes[index].caused;
    reading_print_rest(reading, count, "causes");
    reading_print_remark(
        reading,
        "The ranks waited %s in all. Each wait goes to what the late rank ran for "
        "longer than the waiting one. If it had waited itself, the blame moves on.",
        format_seconds(waiting / 1e9).text);
    if (unexplained > notable_share * waiting)
        reading_print_remark(
            reading, "For %s the cause is not known: no such call was kept, or it never returned.",
            format_seconds(unexplained / 1e9).text);
}

bool print_causes(const struct reading *reading, const struct mpi_analysis *analysis, json_t *head,
                  bool is_overview)
{
    uint32_t count;
    g_autofree struct wait_cause *causes = mpi_find_causes(analysis, reading->view, &count);
    double waiting = analysis->wait.waiting.amount;
    uint32_t shown = (uint32_t)MIN(count, is_overview ? OVERVIEW_CAUSES : reading->output.top);
    while (is_overview && shown > 0 && causes[shown - 1].caused < notable_share * waiting)
        shown--;
    if (shown == 0 && reading_is_text(reading)) {
        json_decref(head);
        if (!is_overview)
            terminal_wrap(&reading->output.terminal, STYLE_PLAIN, 0,
                          waiting > 0 ? "No call that returned tells who was late."
                                      : "No rank waited for another.");
        return false;
    }
    OWNED(table) *table = table_create(&reading->output);
    if (reading_is_text(reading))
        fill_text(table, reading->profile, causes, shown, waiting);
    else
        fill_data(table, reading->view, causes, shown);
    table_print(table, head);
    if (!is_overview)
        explain_causes(reading, analysis, causes, count);
    return true;
}
