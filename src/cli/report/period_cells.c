#include "cli/report/period_cells.h"

#include <math.h>

#include "analysis/periods/start_up.h"
#include "support/short_names.h"

struct period_cells {
    const struct breakdown *breakdown;
    struct period_facts *facts;  /* By thread. */
    bool has_steps;              /* A phase begins again and again. */
    struct breakdown *functions; /* By the same keys and function; NULL if other rows say that. */
};

struct period_cells *period_cells_create(struct breakdown *breakdown, bool is_innermost)
{
    struct key_list keys = breakdown->keys;
    if (!key_list_has_periods(&keys))
        return NULL;
    struct period_cells *cells = g_new(struct period_cells, 1);
    *cells = (struct period_cells){.breakdown = breakdown,
                                   .facts = breakdown_complete_periods(breakdown)};
    for (uint32_t row = 0; row < breakdown->row_count; row++)
        cells->has_steps |= cells->facts[breakdown->rows[row].thread].stepping > 0;
    if (is_innermost && key_list_has_only_periods(&keys)) {
        keys.keys[keys.count++] = KEY_FUNCTION;
        cells->functions = breakdown_create(breakdown->view, &keys);
    }
    return cells;
}

void period_cells_destroy(struct period_cells *cells)
{
    g_clear_pointer(&cells->functions, breakdown_destroy);
    g_free(cells->facts);
    g_free(cells);
}

void add_period_columns(struct table *table)
{
    static const struct column columns[] = {
        {"elapsed", "Elapsed", COLUMN_NUMBER, 1},
        {"entries", "Steps", COLUMN_NUMBER, 2},
        {NULL, "Per step", COLUMN_NUMBER, 1},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
}

void add_period_cells(struct table *table, const struct period_cells *cells,
                      const struct breakdown_row *row, bool is_period)
{
    bool is_text = table->output->format == FORMAT_TEXT;
    struct period_facts facts =
        cells && (is_period || !is_text) ? cells->facts[row->thread] : (struct period_facts){0};
    bool has_steps = facts.entries > 0 && facts.stepping > 0;
    table_add_seconds(table, facts.elapsed ? (double)facts.elapsed / 1e9 : NAN);
    table_add_cell(table, facts.elapsed ? json_count(facts.entries) : NULL,
                   has_steps ? format_count(facts.entries).text : NULL);
    table_add_seconds(table,
                      has_steps ? (double)facts.stepping / 1e9 / (double)facts.entries : NAN);
}

static bool is_in_period(const struct period_cells *cells, const struct breakdown_row *row,
                         const struct breakdown_row *period)
{
    const struct breakdown *periods = cells->breakdown;
    for (uint32_t index = 0; index < periods->keys.count; index++) {
        enum key key = periods->keys.keys[index];
        if (breakdown_value(periods, row, key) != breakdown_value(periods, period, key))
            return false;
    }
    return true;
}

static char *function_name(const struct period_cells *cells, uint32_t function)
{
    return bare_function_name(cells->breakdown->view->profile->functions[function].name);
}

char *describe_mostly(const struct period_cells *cells, const struct breakdown_row *period)
{
    const struct breakdown *functions = cells ? cells->functions : NULL;
    for (uint32_t index = 0; functions && index < functions->row_count; index++) {
        const struct breakdown_row *row = &functions->rows[index];
        if (row->self.amount == 0 || !is_in_period(cells, row, period))
            continue;
        g_autofree char *name = function_name(cells, breakdown_value(functions, row, KEY_FUNCTION));
        return g_strdup_printf("%3.0f%% %s", 100 * cost_share(row->self, period->self), name);
    }
    return NULL;
}

/* Some rows of time, taken together. */
struct stretch {
    uint64_t from, to;
    uint64_t stepping, entries;
    struct cost total;
    struct cost *functions;
};

static struct stretch sum_rows(const struct period_cells *cells, uint32_t first, uint32_t end)
{
    const struct breakdown_row *rows = cells->breakdown->rows;
    struct stretch sum = {
        .from = cells->facts[rows[first].thread].from,
        .to = cells->facts[rows[end - 1].thread].to,
        .functions = g_new0(struct cost, cells->breakdown->view->profile->function_count + 1)};
    for (uint32_t index = first; index < end; index++) {
        sum.stepping += cells->facts[rows[index].thread].stepping;
        sum.entries += cells->facts[rows[index].thread].entries;
        cost_add(&sum.total, rows[index].self);
    }
    for (uint32_t index = 0; index < cells->functions->row_count; index++) {
        const struct breakdown_row *row = &cells->functions->rows[index];
        uint64_t from = cells->facts[row->thread].from;
        if (from >= sum.from && from < sum.to)
            cost_add(&sum.functions[breakdown_value(cells->functions, row, KEY_FUNCTION)],
                     row->self);
    }
    return sum;
}

/* A step at each edge may lie on either side. */
static bool do_steps_grow(struct stretch early, struct stretch late)
{
    const double least_ratio = 1.2;
    return early.entries >= 3 && late.entries >= 2 &&
           (double)late.stepping / (double)(late.entries + 1) >=
               least_ratio * (double)early.stepping / (double)(early.entries - 1);
}

static double variance_of(double share, struct cost total)
{
    return MAX(share * (1 - share), 0.05) / (double)MAX(total.basis, 1);
}

/* Of those that ran in both stretches, the one whose share grew the most, if beyond chance. */
static uint32_t find_grower(const struct profile *profile, struct stretch early,
                            struct stretch late)
{
    double most = 0.05;
    uint32_t grower = NO_ID;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        double before = cost_share(early.functions[id], early.total);
        double after = cost_share(late.functions[id], late.total);
        double noise =
            2.5 * sqrt(variance_of(before, early.total) + variance_of(after, late.total));
        if (before > 0 && after - before > MAX(most, noise)) {
            most = after - before;
            grower = id;
        }
    }
    return grower;
}

static uint32_t count_start_up_rows(const struct period_cells *cells)
{
    const struct breakdown *breakdown = cells->breakdown;
    const struct profile *profile = breakdown->view->profile;
    uint64_t end =
        cells->has_steps || profile_is_cut(profile) ? 0 : find_unmarked_start_up(profile).end;
    uint32_t count = 0;
    for (; count < breakdown->row_count; count++) {
        const struct period_facts *facts = &cells->facts[breakdown->rows[count].thread];
        /* Steps may have begun only at the end of their first row. */
        if (cells->has_steps ? facts->stepping > 0 : (facts->from + facts->to) / 2 >= end)
            return count + (cells->has_steps && count > 0);
    }
    return count;
}

char *describe_growth(const struct period_cells *cells)
{
    enum {
        LEAST_ROWS = 6
    };
    if (!cells || !cells->functions || cells->breakdown->keys.count > 1 ||
        !cells->breakdown->values[KEY_TIME])
        return NULL;
    /* The last row may hold the ending. */
    uint32_t first = count_start_up_rows(cells), end = cells->breakdown->row_count;
    if (end < first + LEAST_ROWS)
        return NULL;
    uint32_t length = (--end - first) / 2;
    struct stretch early = sum_rows(cells, first, first + length);
    struct stretch late = sum_rows(cells, end - length, end);
    g_autofree char *before = describe_window(early.from, early.to, early.to - early.from);
    g_autofree char *after = describe_window(late.from, late.to, early.to - early.from);
    uint32_t grower = find_grower(cells->breakdown->view->profile, early, late);
    g_autofree char *name = grower == NO_ID ? NULL : function_name(cells, grower);
    char *text = NULL;
    if (do_steps_grow(early, late))
        text = g_strdup_printf("Steps grow dearer: one takes %s from %s, and %s from %s.",
                               format_nanoseconds(early.stepping / early.entries).text, before,
                               format_nanoseconds(late.stepping / late.entries).text, after);
    else if (name)
        text = g_strdup_printf(
            "%s grows dearer: it has %s of the cost from %s, and %s from %s.", name,
            format_share(cost_share(early.functions[grower], early.total)).text, before,
            format_share(cost_share(late.functions[grower], late.total)).text, after);
    g_free(early.functions);
    g_free(late.functions);
    return text;
}
