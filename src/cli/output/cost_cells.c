#include "cli/output/cost_cells.h"

#include "analysis/measure/burst_error.h"
#include "analysis/view/sampling_error.h"

#include <math.h>

/* Of the share, or of the rate, in points. */
static char *error_column(const struct view *view, struct cost cost)
{
    if (!is_from_bursts(&view->measure))
        return g_strdup("");
    double whole = (double)(view->measure.is_rate ? cost.basis : view->total.amount);
    double points = 100 * burst_error(&view->measure, cost) / whole;
    return points < 99.9 ? g_strdup_printf(" ±%-4.1f", MAX(points, 0.1)) : g_strdup(" ±?   ");
}

struct cell *table_add_cost(struct table *table, const struct view *view, struct cost cost,
                            const char *mark)
{
    enum {
        ROOM_FOR_ALL_DIGITS = 120
    };
    const struct measure *measure = &view->measure;
    json_t *value = json_cost(measure, cost);
    if (table->output->format != FORMAT_TEXT || (cost.amount == 0 && !measure->is_rate)) {
        struct cell *cell = table_add_cell(table, value, NULL);
        table->has_errors |= is_from_bursts(measure);
        cell->error =
            is_from_bursts(measure) ? json_number(burst_value_error(measure, cost)) : NULL;
        return cell;
    }

    double share = cost_share(cost, view->total);
    bool has_all_digits = !measure->is_time && !measure->is_bytes && !is_from_bursts(measure) &&
                          table->output->terminal.width >= ROOM_FOR_ALL_DIGITS;
    struct number_text amount = has_all_digits     ? format_count(cost.amount)
                                : measure->is_rate ? format_short_count(cost.amount)
                                                   : format_cost(measure, cost);
    struct number_text percent =
        measure->is_rate ? format_cost(measure, cost) : format_share(share);
    /* Keeps the digits of seconds in line with those of milliseconds. */
    const char *padding = g_str_has_suffix(amount.text, " s") ? " " : "";
    g_autofree char *error = error_column(view, cost);
    g_autofree char *text = g_strdup_printf("%s%s%s %6s%s", mark ? mark : "", amount.text, padding,
                                            percent.text, error);
    struct cell *cell = table_add_cell(table, value, text);
    cell->style = heat_style(share);
    return cell;
}

struct cell *table_add_sampling_error(struct table *table, const struct view *view,
                                      struct cost cost)
{
    /* In text, the cost's own cell has it. */
    if (is_from_bursts(&view->measure))
        return table_add_cell(table, json_number(burst_value_error(&view->measure, cost)), NULL);
    if (!view->measure.is_sampled || view->total.basis == 0)
        return table_add_unknown(table);
    double error = sampling_error(view, cost);
    g_autofree char *text = g_strdup_printf("±%.1f", MAX(100 * error, 0.1));
    struct cell *cell =
        table_add_cell(table, json_number(error * measure_value(&view->measure, view->total)),
                       cost.amount ? text : NULL);
    cell->style = STYLE_FAINT;
    return cell;
}

struct cell *table_add_function(struct table *table, const struct profile *profile,
                                uint32_t function)
{
    return table_add_text(table, function == NO_ID ? NULL : profile->functions[function].name);
}

void table_add_source_columns(struct table *table, const char *heading, unsigned optional)
{
    table_add_column(table, (struct column){.key = "file"});
    table_add_column(table, (struct column){.key = "line"});
    table_add_column(
        table, (struct column){.heading = heading, .kind = COLUMN_PATH, .optional = optional});
}

char *describe_path_line(const char *path, uint32_t line)
{
    if (!path)
        return NULL;
    g_autofree char *name = g_path_get_basename(path);
    return line ? g_strdup_printf("%s:%u", name, line) : g_steal_pointer(&name);
}

char *describe_source(const struct profile *profile, uint32_t file, uint32_t line)
{
    return describe_path_line(profile_file_path(profile, file), line);
}

struct cell *table_add_source(struct table *table, const struct profile *profile, uint32_t file,
                              uint32_t line)
{
    table_add_text(table, profile_file_path(profile, file));
    table_add_number(table, line, 0);
    g_autofree char *text = describe_source(profile, file, line);
    return table_add_cell(table, NULL, text);
}

struct cell *table_add_place(struct table *table, const struct profile *profile, uint32_t location)
{
    struct location place = location == NO_ID ? (struct location){.function = NO_ID, .file = NO_ID}
                                              : profile->locations[location];
    size_t first = table->cell_count;
    table_add_function(table, profile, place.function);
    table_add_source(table, profile, place.file, place.line);
    return &table->cells[first];
}

void table_add_object(struct table *table, json_t *object)
{
    for (uint32_t column = 0; column < table->column_count; column++)
        table_add_cell(table, json_incref(json_object_get(object, table->columns[column].key)),
                       NULL);
    json_decref(object);
}
