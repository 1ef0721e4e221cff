#include "cli/report/breakdown_table.h"

#include "analysis/calls/call_graph.h"
#include "cli/output/charge_cells.h"
#include "cli/output/cost_cells.h"
#include "cli/report/key_cells.h"
#include "cli/report/key_labels.h"
#include "cli/report/loop_cells.h"
#include "cli/report/period_cells.h"
#include "support/array.h"
#include "support/grouping.h"

enum {
    NESTED_ROWS = 5
};

struct report {
    struct table *table;
    const struct view *view;
    const struct report_options *options;
    struct breakdown *levels[KEY_COUNT]; /* By the first key, the first two, and so on. */
    struct id_map prefixes[KEY_COUNT];   /* Numbers the values of those keys. */
    struct grouping siblings[KEY_COUNT]; /* Each level's rows, by the prefix above them. */
    struct period_cells *periods[KEY_COUNT];
    uint32_t *cycles;  /* By function; NULL where there are none to mark. */
    bool *is_start_up; /* By row of the first level. Text leaves those out. */
    bool has_inclusive, has_spread;
    struct report_result result;
};

static void add_columns(struct report *report)
{
    struct table *table = report->table;
    const struct key_list *keys = &report->options->keys;
    bool is_text = table->output->format == FORMAT_TEXT;
    bool by_function = key_list_has(keys, KEY_FUNCTION), by_line = key_list_has(keys, KEY_LINE) ||
                                                                   report->view->loops ||
                                                                   report->view->is_by_variable;
    if (!is_text)
        add_key_columns(table, keys, true);
    table_add_column(
        table, (struct column){"self", report->has_inclusive ? "Self" : "Cost", COLUMN_NUMBER, 0});
    unsigned error_is_optional = report->has_spread ? 3 : report->view->loops ? 1 : 0;
    table_add_column(table, (struct column){"self_error", "", COLUMN_NUMBER, error_is_optional});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 6});
    bool is_crowded = report->has_spread || key_list_has(keys, KEY_LINE);
    table_add_column(table,
                     (struct column){"inclusive", report->has_inclusive ? "Inclusive" : NULL,
                                     COLUMN_NUMBER,
                                     is_crowded && !report->options->sorts_by_inclusive ? 2 : 0});
    table_add_column(table, (struct column){.key = profile_is_sampled(report->view->profile)
                                                       ? NULL
                                                       : "inclusive_is_bound"});
    table_add_column(table,
                     (struct column){by_function ? "calls" : NULL, "Calls", COLUMN_NUMBER, 1});
    table_add_column(
        table,
        (struct column){.key = by_function && !profile_is_sampled(report->view->profile) ? "cycle"
                                                                                         : NULL});
    table_add_column(table,
                     (struct column){.key = table->output->format == FORMAT_JSON &&
                                                    !profile_is_sampled(report->view->profile)
                                                ? "estimated"
                                                : NULL});
    if (report->has_spread) {
        /* With a name and a line, all four would leave both unreadable. */
        table_add_column(table, (struct column){"min", "Min", COLUMN_NUMBER, by_line});
        table_add_column(table, (struct column){"mean", "Mean", COLUMN_NUMBER, by_line});
        table_add_column(table, (struct column){"max", "Max", COLUMN_NUMBER, 0});
        table_add_column(table, (struct column){"max_rank", "Rank", COLUMN_NUMBER, 0});
    }
    if (report->view->loops)
        add_loop_columns(table);
    if (key_list_has_periods(keys))
        add_period_columns(table);
    bool is_path = keys->count == 1 && keys->keys[0] == KEY_FILE;
    bool is_command =
        keys->count == 1 && (keys->keys[0] == KEY_PROCESS || keys->keys[0] == KEY_PHASE);
    table_add_column(table, (struct column){NULL, key_heading(keys->keys[0]),
                                            is_path      ? COLUMN_PATH
                                            : is_command ? COLUMN_TEXT
                                                         : COLUMN_FUNCTION,
                                            0});
    struct column source = {NULL, by_line ? "Line" : "Source", COLUMN_PATH, by_line ? 0 : 5};
    table_add_column(table, key_list_has_only_periods(keys)
                                ? (struct column){NULL, "Mostly", COLUMN_TEXT, 1}
                                : source);
    add_charge_columns(table, report->view, report->view->loops ? 2 : 0);
    table_add_column(table, (struct column){NULL, "Module", COLUMN_TEXT, 4});
}

static void add_amount(struct report *report, uint64_t amount)
{
    const struct measure *measure = &report->view->measure;
    struct cost cost = {.amount = amount};
    table_add_cell(report->table, json_cost(measure, cost), format_cost(measure, cost).text);
}

static void add_extreme(struct report *report, const struct spread *spread, uint64_t amount)
{
    if (spread->slowest_rank == NO_ID)
        table_add_unknown(report->table);
    else
        add_amount(report, amount);
}

static void add_spread(struct report *report, const struct breakdown *level,
                       const struct breakdown_row *row)
{
    const struct spread *spread =
        report->options->sorts_by_inclusive ? &row->inclusive_spread : &row->self_spread;
    const struct measure *measure = &report->view->measure;
    struct cost whole = report->options->sorts_by_inclusive ? row->inclusive : row->self;
    bool is_outside_ranks = spread->sum == 0 && measure_value(measure, whole) > 0;
    if (level->rank_count < 2 || is_outside_ranks) {
        for (int cell = 0; cell < 4; cell++)
            table_add_unknown(report->table);
        return;
    }
    double mean = measure_value(measure, (struct cost){.amount = spread->sum}) / level->rank_count;
    add_extreme(report, spread, spread->least);
    table_add_cell(
        report->table, json_number(mean),
        format_cost(measure, (struct cost){.amount = spread->sum / level->rank_count}).text);
    add_extreme(report, spread, spread->most);
    table_add_number(report->table, spread->most ? spread->slowest_rank : NO_ID, NO_ID);
}

static void add_costs(struct report *report, const struct breakdown *level,
                      const struct breakdown_row *row, uint32_t cycle)
{
    struct table *table = report->table;
    const struct view *view = level->view;
    bool is_by_inclusive = report->options->sorts_by_inclusive;
    const char *mark = row->is_estimate ? "~" : NULL;
    /* What a real function costs with its callees does not depend on its lines. */
    bool is_whole_function = level->values[KEY_FUNCTION] && !level->values[KEY_LINE] &&
                             !level->values[KEY_LOOP] && !view_frame_is_inlined(view, row->frame);
    report->result.shows_estimates |= row->is_estimate;
    table_add_cost(table, view, row->self, mark);
    table_add_sampling_error(table, view, row->self);
    table_add_bar(table, cost_share(is_by_inclusive ? row->inclusive : row->self, view->total))
        ->style = heat_style(cost_share(row->self, view->total));
    bool is_outside_loops = level->values[KEY_LOOP] && !row_loop(level, row);
    if (level->knows_inclusive && !is_outside_loops)
        table_add_cost(table, view, row->inclusive,
                       row->inclusive_is_bound ? "≤"
                       : is_whole_function     ? NULL
                                               : mark)
            ->style = STYLE_PLAIN;
    else
        table_add_unknown(table);
    report->result.shows_bounds |= row->inclusive_is_bound && !is_outside_loops;
    table_add_flag(table, row->inclusive_is_bound && !is_outside_loops);
    if (row->was_called)
        table_add_count(table, row->calls);
    else
        table_add_unknown(table);
    table_add_number(table, cycle, 0);
    table_add_flag(table, row->is_estimate || view->is_estimate);
    if (report->has_spread)
        add_spread(report, level, row);
    if (view->loops)
        add_loop_cells(table, level, row);
}

static void add_row(struct report *report, uint32_t depth, const struct breakdown_row *row)
{
    struct table *table = report->table;
    const struct breakdown *level = report->levels[depth];
    enum key key = level->keys.keys[depth];
    bool is_text = table->output->format == FORMAT_TEXT;
    bool has_cycle = report->cycles && level->values[KEY_FUNCTION];
    uint32_t cycle = has_cycle ? report->cycles[breakdown_value(level, row, KEY_FUNCTION)] : 0;
    if (!is_text)
        add_key_cells(table, level, row, true);
    add_costs(report, level, row, cycle);
    if (key_list_has_periods(&report->options->keys))
        add_period_cells(table, report->periods[depth], row, key_is_of_periods(key));

    if (is_text && key == KEY_LOOP && row_loop(level, row))
        note_obstacles(&report->result.obstacles, level->view->profile, row_loop(level, row));
    struct key_label label = is_text ? label_row(level, row, key) : (struct key_label){0};
    if (is_text && !label.source)
        label.source = describe_mostly(report->periods[depth], row);
    struct cell *name = table_add_cell(table, NULL, label.name);
    if (is_text) {
        name->extra = label.extra;
        name->prefix = g_strnfill(2 * depth, ' ');
        name->suffix = cycle && key == KEY_FUNCTION ? g_strdup_printf(" <cycle %u>", cycle) : NULL;
        name->style = depth + 1 < report->options->keys.count ? STYLE_BOLD : STYLE_PLAIN;
    }
    table_add_cell(table, NULL, label.source)->style =
        key == KEY_LINE || key == KEY_LOOP ? STYLE_PLAIN : STYLE_FAINT;
    add_charge_cells(table, report->view, &row->charge, row->self);
    table_add_cell(table, NULL, label.module)->style = STYLE_FAINT;
    key_label_deinit(&label);
}

/* Equal for rows, of any level, that agree in their first `length` keys. */
static uint32_t prefix_of(struct report *report, const struct breakdown *level,
                          const struct breakdown_row *row, uint32_t length)
{
    uint32_t prefix = 0;
    for (uint32_t index = 0; index < length; index++) {
        struct id_map *prefixes = &report->prefixes[index];
        uint32_t value = breakdown_value(level, row, level->keys.keys[index]);
        prefix = id_map_intern(prefixes, id_pair(prefix, value), prefixes->count);
    }
    return prefix;
}

static void group_siblings(struct report *report, uint32_t depth)
{
    const struct breakdown *level = report->levels[depth];
    g_autofree uint32_t *parents = id_array_create(level->row_count);
    for (uint32_t index = 0; index < level->row_count; index++) {
        /* Also numbers the row itself, which may turn out to have no rows below it. */
        if (depth + 1 < report->options->keys.count)
            prefix_of(report, level, &level->rows[index], depth + 1);
        parents[index] = prefix_of(report, level, &level->rows[index], depth);
    }
    report->siblings[depth] = grouping_create(parents, level->row_count,
                                              depth > 0 ? report->prefixes[depth - 1].count : 1);
}

/* Recurses once per key. */
static void add_nested_rows(struct report *report, uint32_t depth, uint32_t parent)
{
    const struct breakdown *level = report->levels[depth];
    uint64_t top = report->table->output->top;
    uint64_t room = depth == 0 || top == UINT32_MAX || level->keys.keys[depth] == KEY_TIME
                        ? top
                        : MIN(top, NESTED_ROWS);
    for_each_member (index, report->siblings[depth], parent) {
        const struct breakdown_row *row = &level->rows[*index];
        if (depth == 0 ? report->is_start_up[*index]
                       : row->self.amount == 0 && !report->options->sorts_by_inclusive)
            continue;
        if (room-- == 0) {
            report->result.hides_nested_rows |= depth > 0;
            return;
        }
        add_row(report, depth, row);
        if (depth + 1 < report->options->keys.count)
            add_nested_rows(report, depth + 1, prefix_of(report, level, row, depth + 1));
    }
}

static bool has_cycles(const struct view *view)
{
    return view->components && view->component_count < view->profile->function_count;
}

struct report_result fill_report_table(struct table *table, const struct view *view,
                                       const struct report_options *options)
{
    struct report report = {.table = table, .view = view, .options = options};
    bool is_text = table->output->format == FORMAT_TEXT;
    uint32_t last = options->keys.count - 1;
    for (uint32_t depth = is_text ? 0 : last; depth <= last; depth++) {
        struct key_list keys = options->keys;
        keys.count = depth + 1;
        struct breakdown *level = report.levels[depth] = breakdown_create(view, &keys);
        if (options->sorts_by_inclusive && level->knows_inclusive)
            breakdown_sort(level, ORDER_BY_INCLUSIVE);
        report.periods[depth] = period_cells_create(level, is_text && depth == last);
        if (is_text)
            group_siblings(&report, depth);
        /* A thread's inclusive cost is its self cost. */
        report.has_inclusive |= level->knows_inclusive && !key_is_of_threads(keys.keys[depth]);
        report.has_spread |= level->rank_count > 1 && !view->measure.is_rate;
    }
    if (has_cycles(view) && key_list_has(&options->keys, KEY_FUNCTION)) {
        OWNED(breakdown) *functions = last > 0 ? breakdown_by(view, KEY_FUNCTION) : NULL;
        report.cycles = counted_cycle_numbers(functions ? functions : report.levels[0]);
    }

    add_columns(&report);
    report.result.row_count = report.levels[is_text ? 0 : last]->row_count;
    if (is_text) {
        g_autofree bool *is_start_up = report.is_start_up = find_start_up_rows(report.levels[0]);
        for (uint32_t index = 0; index < report.levels[0]->row_count; index++)
            report.result.row_count -= is_start_up[index];
        add_nested_rows(&report, 0, 0);
    }
    for (uint32_t index = 0; !is_text && index < MIN(report.result.row_count, table->output->top);
         index++)
        add_row(&report, last, &report.levels[last]->rows[index]);

    report.result.growth = describe_growth(report.periods[last]);
    for (uint32_t depth = 0; depth <= last; depth++) {
        g_clear_pointer(&report.periods[depth], period_cells_destroy);
        g_clear_pointer(&report.levels[depth], breakdown_destroy);
        id_map_deinit(&report.prefixes[depth]);
        grouping_deinit(&report.siblings[depth]);
    }
    g_free(report.cycles);
    return report.result;
}
