#include "cli/diff/diff_table.h"

#include <math.h>

#include "analysis/measure/burst_error.h"

#include "cli/output/charge_cells.h"
#include "cli/report/key_cells.h"
#include "cli/report/key_labels.h"

json_t *json_verdict(enum verdict verdict)
{
    return verdict == VERDICT_UNKNOWN ? json_null() : json_boolean(verdict == VERDICT_CHANGED);
}

enum style change_style(enum verdict verdict, struct cost before, struct cost after)
{
    if (verdict != VERDICT_CHANGED)
        return verdict == VERDICT_SAME ? STYLE_FAINT : STYLE_PLAIN;
    return after.amount > before.amount ? STYLE_HOT : STYLE_GOOD;
}

/* NULL if they are equal. */
static char *describe_difference(const struct measure *measure, struct cost before,
                                 struct cost after)
{
    if (measure->is_rate) {
        double points = 100 * (measure_value(measure, after) - measure_value(measure, before));
        return points == 0 || isnan(points) ? NULL : g_strdup_printf("%+.2f points", points);
    }
    if (before.amount == after.amount)
        return NULL;
    bool grew = after.amount > before.amount;
    struct cost distance = grew ? cost_minus(after, before) : cost_minus(before, after);
    return g_strdup_printf("%c%s", grew ? '+' : '-', format_cost(measure, distance).text);
}

/* NULL where a ratio means nothing. */
static char *describe_ratio(const struct measure *measure, struct cost before, struct cost after)
{
    double ratio = measure_value(measure, after) / measure_value(measure, before);
    if (!isfinite(ratio) || ratio == 1)
        return NULL;
    if (ratio >= 10)
        return g_strdup_printf("×%.0f", ratio);
    if (fabs(ratio - 1) < 1e-5)
        return g_strdup("<0.001%");
    return g_strdup_printf(fabs(ratio - 1) < 0.001 ? "%+.1g%%" : "%+.1f%%", 100 * (ratio - 1));
}

char *describe_change(const struct measure *measure, struct cost before, struct cost after)
{
    g_autofree char *difference = describe_difference(measure, before, after);
    g_autofree char *ratio = describe_ratio(measure, before, after);
    return difference && ratio ? g_strdup_printf("%s (%s)", difference, ratio)
                               : g_steal_pointer(&difference);
}

static const char *presence(const struct diff_row *row)
{
    return !row->before.row ? "new" : !row->after.row ? "gone" : NULL;
}

static void add_data_columns(struct table *table, const struct key_list *by)
{
    add_key_columns(table, by, false);
    if (key_list_has(by, KEY_LINE))
        table_add_column(table, (struct column){.key = "line_before"});
    static const char *const keys[] = {
        "before",
        "share_before",
        "inclusive_before",
        "inclusive_share_before",
        "calls_before",
        "after",
        "share_after",
        "inclusive_after",
        "inclusive_share_after",
        "calls_after",
        "significant",
        "inclusive_significant",
        "inclusive_is_bound",
        "presence",
    };
    table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
}

static void add_side_data(struct table *table, const struct breakdown *breakdown,
                          const struct diff_side *side)
{
    const struct view *view = breakdown->view;
    for (int is_inclusive = 0; is_inclusive < 2; is_inclusive++) {
        struct cost cost = is_inclusive ? side->inclusive : side->self;
        bool is_known = !is_inclusive || breakdown->knows_inclusive;
        table_add_cell(table, is_known ? json_cost(&view->measure, cost) : NULL, NULL);
        table_add_share(table, is_known ? cost_share(cost, view->total) : NAN);
    }
    table_add_cell(table, side->knows_calls ? json_count(side->calls) : NULL, NULL);
}

/* A row is named as it is after the change, unless it is gone. */
static const struct breakdown *naming_side(const struct diff *diff, const struct diff_row *row)
{
    return row->after.row ? diff->afters : diff->befores;
}

static void add_data_row(struct table *table, const struct diff *diff, const struct diff_row *row)
{
    add_key_cells(table, naming_side(diff, row), row->after.row ?: row->before.row, false);
    if (diff->befores->values[KEY_LINE])
        table_add_number(
            table,
            row->before.row ? view_location(diff->befores->view, row->before.row->frame)->line : 0,
            0);
    add_side_data(table, diff->befores, &row->before);
    add_side_data(table, diff->afters, &row->after);
    table_add_cell(table, json_verdict(row->self_verdict), NULL);
    table_add_cell(table, json_verdict(row->inclusive_verdict), NULL);
    table_add_flag(table, row->before.inclusive_is_bound || row->after.inclusive_is_bound);
    table_add_text(table, presence(row) ? presence(row) : "both");
}

/* A thread's inclusive cost is its self cost. */
static bool shows_inclusive(const struct diff *diff)
{
    bool is_of_code = false;
    for (uint32_t index = 0; index < diff->afters->keys.count; index++)
        is_of_code |= !key_is_of_threads(diff->afters->keys.keys[index]);
    return is_of_code && diff->befores->knows_inclusive && diff->afters->knows_inclusive;
}

/* The inclusive change always stays, since it is all that the row of a mere caller has to show. */
static void add_text_columns(struct table *table, const struct diff *diff)
{
    const struct key_list *keys = &diff->afters->keys;
    bool has_lines = key_list_has(keys, KEY_LINE) || key_list_has(keys, KEY_LOOP);
    const struct column columns[] = {
        {NULL, "Self change", COLUMN_NUMBER, 0},
        {NULL, "", COLUMN_NUMBER, 0},
        {NULL, "Before", COLUMN_NUMBER, 2},
        {NULL, "After", COLUMN_NUMBER, 0},
        {NULL, shows_inclusive(diff) ? "Incl. change" : NULL, COLUMN_NUMBER, 0},
        {NULL, "Incl. before", COLUMN_NUMBER, 5},
        {NULL, "Incl. after", COLUMN_NUMBER, 4},
        {NULL, "Calls", COLUMN_NUMBER, 3},
        {NULL, key_heading(keys->keys[0]),
         keys->keys[0] == KEY_FILE ? COLUMN_PATH : COLUMN_FUNCTION, 0},
        {NULL, has_lines ? "Line" : NULL, COLUMN_PATH, 0},
        {NULL, "Module", COLUMN_TEXT, 6},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
}

static void add_difference(struct table *table, const struct measure *measure, struct cost before,
                           struct cost after, enum verdict verdict)
{
    g_autofree char *difference = describe_difference(measure, before, after);
    const char *mark = !measure->is_time && !is_from_bursts(measure) ? ""
                       : verdict == VERDICT_CHANGED                  ? " *"
                                                                     : "  ";
    g_autofree char *text = difference ? g_strconcat(difference, mark, NULL) : NULL;
    table_add_cell(table, NULL, text)->style = change_style(verdict, before, after);
}

static bool calls_differ(const struct diff_row *row)
{
    return row->before.knows_calls && row->after.knows_calls &&
           row->before.calls != row->after.calls;
}

static void add_inclusive(struct table *table, const struct view *view,
                          const struct diff_side *side, bool is_shown)
{
    table_add_cost(table, view, is_shown ? side->inclusive : (struct cost){0},
                   side->inclusive_is_bound ? "≤" : NULL)
        ->style = STYLE_PLAIN;
}

static void add_names(struct table *table, const struct breakdown *breakdown,
                      const struct breakdown_row *row)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autofree char *line = NULL;
    const char *module = NULL;
    size_t extra = 0;
    for (uint32_t index = 0; index < breakdown->keys.count; index++) {
        enum key key = breakdown->keys.keys[index];
        struct key_label label = label_row(breakdown, row, key);
        if (!g_str_has_suffix(name->str, label.name)) {
            g_string_truncate(name, name->len - extra);
            g_string_append_printf(name, "%s%s", index > 0 ? ", " : "", label.name);
            extra = label.extra;
        }
        if (!line && (key == KEY_LINE || key == KEY_LOOP))
            line = g_steal_pointer(&label.source);
        module = label.module ?: module;
        key_label_deinit(&label);
    }
    table_add_text(table, name->str)->extra = extra;
    table_add_text(table, line);
    table_add_text(table, module)->style = STYLE_FAINT;
}

static void add_text_row(struct table *table, const struct diff *diff, const struct diff_row *row)
{
    const struct measure *measure = &diff->after->measure;
    add_difference(table, measure, row->before.self, row->after.self, row->self_verdict);
    g_autofree char *ratio = describe_ratio(measure, row->before.self, row->after.self);
    table_add_cell(table, NULL, presence(row) ? presence(row) : ratio)->style =
        change_style(row->self_verdict, row->before.self, row->after.self);
    table_add_cost(table, diff->before, row->before.self, NULL)->style = STYLE_PLAIN;
    table_add_cost(table, diff->after, row->after.self, NULL)->style = STYLE_PLAIN;
    /* The difference of two upper bounds bounds nothing. */
    if (shows_inclusive(diff) && !row->before.inclusive_is_bound && !row->after.inclusive_is_bound)
        add_difference(table, measure, row->before.inclusive, row->after.inclusive,
                       row->inclusive_verdict);
    else
        table_add_unknown(table);
    add_inclusive(table, diff->before, &row->before, shows_inclusive(diff));
    add_inclusive(table, diff->after, &row->after, shows_inclusive(diff));

    g_autofree char *calls = g_strdup_printf("%s → %s", format_short_count(row->before.calls).text,
                                             format_short_count(row->after.calls).text);
    table_add_cell(table, NULL, calls_differ(row) ? calls : NULL);
    add_names(table, naming_side(diff, row), row->after.row ?: row->before.row);
}

uint32_t fill_diff_table(struct table *table, const struct diff *diff)
{
    bool is_text = table->output->format == FORMAT_TEXT;
    if (is_text)
        add_text_columns(table, diff);
    else
        add_data_columns(table, &diff->afters->keys);
    add_charge_columns(table, diff->after, 1);
    g_autofree bool *was_start_up = find_start_up_rows(diff->befores);
    g_autofree bool *is_start_up = find_start_up_rows(diff->afters);
    uint32_t count = 0;
    for (uint32_t index = 0; index < diff->row_count; index++) {
        const struct diff_row *row = &diff->rows[index];
        bool differs = row->before.self.amount != row->after.self.amount ||
                       row->before.inclusive.amount != row->after.inclusive.amount ||
                       calls_differ(row);
        bool only_starts =
            (!row->before.row || was_start_up[row->before.row - diff->befores->rows]) &&
            (!row->after.row || is_start_up[row->after.row - diff->afters->rows]);
        if ((is_text && (!differs || only_starts)) || count++ >= table->output->top)
            continue;
        (is_text ? add_text_row : add_data_row)(table, diff, row);
        const struct breakdown_row *named = row->after.row ?: row->before.row;
        add_charge_cells(table, row->after.row ? diff->after : diff->before, &named->charge,
                         named->self);
    }
    return count;
}
