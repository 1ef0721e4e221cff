#include "cli/report/charge_cells.h"

#include "analysis/view/packages.h"
#include "cli/output/cost_cells.h"
#include "support/short_names.h"

static const double LEAST_SHARE = 0.1;
static const double NEARLY_ALL = 0.9;

void add_charge_columns(struct table *table)
{
    table_add_column(table, (struct column){.key = "charged"});
    table_add_column(table, (struct column){"charged_for", "Charged for", COLUMN_FUNCTION, 0});
    table_add_column(table, (struct column){.key = "charged_for_cost"});
}

/* An address says less than the library that it is in. */
static char *name_callee(const struct profile *profile, const struct function *callee)
{
    const char *operation = eigen_operation(callee->name);
    if (operation)
        return g_strconcat("Eigen::…::", operation, NULL);
    const char *module = profile_module_name(profile, callee->module);
    return callee->flags & FUNCTION_NAMELESS && module ? g_strdup(module)
                                                       : bare_function_name(callee->name);
}

static void add_amount(struct table *table, const struct view *view, uint64_t amount)
{
    table_add_cell(
        table, view->measure.is_rate ? NULL : json_cost(&view->measure, (struct cost){amount, 0}),
        NULL);
}

void add_charge_cells(struct table *table, const struct view *view, const struct breakdown_row *row)
{
    const struct charge *charge = &row->charge;
    const struct function *callee =
        charge->amount > 0 ? &view->profile->functions[charge->callee] : NULL;
    double share = cost_share((struct cost){charge->callee_amount, 0}, row->self);
    bool is_marker =
        view->profile->functions[view->frames[row->frame].function].flags & FUNCTION_MARKER;
    bool is_shown =
        callee && !is_marker && share >= LEAST_SHARE && table->output->format == FORMAT_TEXT;
    g_autofree char *name = is_shown ? name_callee(view->profile, callee) : NULL;
    add_amount(table, view, charge->amount);
    struct cell *cell = table_add_cell(table, callee ? json_text(callee->name) : NULL, name);
    if (is_shown)
        cell->prefix =
            share >= NEARLY_ALL ? g_strdup("in ") : g_strdup_printf("%.0f%% in ", 100 * share);
    add_amount(table, view, charge->callee_amount);
}
