#include "cli/report/with.h"

#include <math.h>

#include "analysis/comparison/rates.h"
#include "cli/output/table_text.h"
#include "cli/reading/captions.h"
#include "cli/reading/joined.h"
#include "cli/report/key_cells.h"
#include "cli/report/key_labels.h"
#include "cli/report/loop_cells.h"
#include "support/error.h"

struct report {
    struct table *table;
    const struct rates *rates;
    bool leads_with_time; /* "self" and "inclusive" are those of the first profile, as ever. */
};

static void add_columns(const struct report *report)
{
    static const struct column columns[] = {
        {"self", NULL, COLUMN_NUMBER, 0},
        {"inclusive", NULL, COLUMN_NUMBER, 0},
        {"time", "Time", COLUMN_NUMBER, 0},
        {"time_error", "", COLUMN_NUMBER, 4},
        {"calls", "Calls", COLUMN_NUMBER, 2},
        {"time_per_call", "Per call", COLUMN_NUMBER, 1},
        {"instructions", "Instr.", COLUMN_NUMBER, 5},
        {"instructions_per_ns", "Instr./ns", COLUMN_NUMBER, 0},
        {"flops", NULL, COLUMN_NUMBER, 0},
        {"gflops", "GFLOP/s", COLUMN_NUMBER, 0},
        {"vector_share", "In vectors", COLUMN_NUMBER, 3},
    };
    struct table *table = report->table;
    bool by_loop = report->rates->timed->values[KEY_LOOP];
    if (table->output->format != FORMAT_TEXT)
        add_key_columns(table, &report->rates->timed->keys, true);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    if (by_loop)
        add_loop_columns(table);
    table_add_column(table, (struct column){NULL, "Function", COLUMN_FUNCTION, 0});
    table_add_column(
        table, (struct column){NULL, by_loop ? "Line" : "Source", COLUMN_PATH, by_loop ? 0 : 6});
}

static void add_leading_costs(struct table *table, const struct breakdown *breakdown,
                              const struct breakdown_row *row)
{
    const struct measure *measure = &breakdown->view->measure;
    row = row ? row : &(const struct breakdown_row){0};
    table_add_cell(table, json_cost(measure, row->self), NULL);
    table_add_cell(table, breakdown->knows_inclusive ? json_cost(measure, row->inclusive) : NULL,
                   NULL);
}

static void add_counts(struct table *table, const struct rates *rates, const struct rate_row *row)
{
    const struct breakdown_row *counted = row->counted;
    if (counted && counted->was_called)
        table_add_count(table, counted->calls);
    else
        table_add_unknown(table);
    table_add_seconds(table, row->seconds_per_call);
    table_add_cell(table, counted ? json_count(counted->self.amount) : NULL,
                   counted ? format_short_count(counted->self.amount).text : NULL);
    table_add_real(table, row->instructions_per_nanosecond, 2);
    table_add_cell(table, counted && rates->knows_flops ? json_count(row->flops) : NULL, NULL);
    table_add_real(table, row->gigaflops, 2);
    table_add_share(table, row->flops ? (double)row->vector_flops / (double)row->flops : NAN);
}

static void add_row(const struct report *report, const struct rate_row *row)
{
    struct table *table = report->table;
    const struct rates *rates = report->rates;
    const struct breakdown *named = row->counted ? rates->counted : rates->timed;
    const struct breakdown_row *name = row->counted ? row->counted : row->timed;
    if (table->output->format != FORMAT_TEXT)
        add_key_cells(table, named, name, true);
    add_leading_costs(table, report->leads_with_time ? rates->timed : rates->counted,
                      report->leads_with_time ? row->timed : row->counted);
    struct cost time = row->timed ? row->timed->self : (struct cost){0};
    table_add_cost(table, rates->timed->view, time, NULL);
    table_add_sampling_error(table, rates->timed->view, time);
    add_counts(table, rates, row);
    if (named->values[KEY_LOOP])
        add_loop_cells(table, named, name);

    struct key_label label = label_row(named, name, named->keys.keys[0]);
    table_add_cell(table, NULL, label.name)->extra = label.extra;
    table_add_cell(table, NULL, label.source)->style = STYLE_FAINT;
    key_label_deinit(&label);
}

static void print_rates(const struct reading *reading, const struct reading *other,
                        const struct rates *rates)
{
    OWNED(table) *table = table_create(&reading->output);
    struct report report = {table, rates, reading->view == rates->timed->view};
    add_columns(&report);
    for (uint32_t index = 0; index < MIN(rates->row_count, reading->output.top); index++)
        add_row(&report, &rates->rows[index]);

    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "instructions_per_ns",
                        json_number(rates->total.instructions_per_nanosecond));
    json_object_set_new(head, "gflops", json_number(rates->total.gigaflops));
    reading_print_heading(reading);
    table_print(table, head);
    reading_end_table();
    reading_print_rest(reading, rates->row_count, "rows");
    reading_print_remark(reading,
                         "The time is from %s and the counts from %s. Rates are per thread, of "
                         "each row's own code%s.",
                         (report.leads_with_time ? reading : other)->profile->paths[0],
                         (report.leads_with_time ? other : reading)->profile->paths[0],
                         table_shows_column(table, "time_per_call")
                             ? "; the time per call includes what it calls"
                             : "");
    reading_print_warnings(reading);
}

bool report_with(const struct reading *reading, const struct arguments *arguments,
                 const struct key_list *keys, GError **error)
{
    enum key key = keys->keys[0];
    if (keys->count > 1 || (key != KEY_FUNCTION && key != KEY_LOOP))
        return fail_usage(error, "--with takes --by function or --by loop.");
    const struct measure *measure = &reading->view->measure;
    OWNED(reading) *other =
        reading_join(reading, arguments, argument_text(arguments, "with"), error);
    if (!other)
        return false;
    bool has_time = measure->is_time;
    if (!has_time && g_strcmp0(measure->name, "Ir") != 0)
        return fail_usage(error, "--with shows time and instructions, not %s.\nUse --metric cpu.",
                          measure->name);

    OWNED(rates) *rates =
        rates_create((has_time ? reading : other)->view, (has_time ? other : reading)->view, key);
    print_rates(reading, other, rates);
    return true;
}
