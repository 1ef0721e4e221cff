#include "cli/output/charge_cells.h"

#include <string.h>

#include "analysis/view/callees.h"
#include "cli/output/cost_cells.h"
#include "support/short_names.h"

static const double LEAST_SHARE = 0.1;
static const double NEARLY_ALL = 0.9;

void add_charge_columns(struct table *table, const struct view *view, unsigned optional)
{
    if (!view->whole)
        return;
    table_add_column(table, (struct column){.key = "charged"});
    table_add_column(table,
                     (struct column){"charged_for", "Charged for", COLUMN_FUNCTION, optional});
    table_add_column(table, (struct column){.key = "charged_for_cost"});
}

static void add_amount(struct table *table, const struct view *view, uint64_t amount)
{
    table_add_cell(
        table,
        view->measure.is_rate ? NULL : json_cost(&view->measure, (struct cost){.amount = amount}),
        NULL);
}

char *describe_charge(const struct profile *profile, const struct charge *charge, struct cost self)
{
    double share = cost_share((struct cost){.amount = charge->callee_amount}, self);
    if (charge->amount == 0 || share < LEAST_SHARE)
        return NULL;
    const struct function *callee = &profile->functions[charge->callee];
    g_autofree char *name =
        plainer_callee_name(profile, callee) ?: bare_function_name(callee->name);
    return share >= NEARLY_ALL ? g_strconcat("in ", name, NULL)
                               : g_strdup_printf("%.0f%% in %s", 100 * share, name);
}

void add_charge_cells(struct table *table, const struct view *view, const struct charge *charge,
                      struct cost self)
{
    if (!view->whole)
        return;
    const struct profile *profile = view->profile;
    g_autofree char *text =
        table->output->format == FORMAT_TEXT ? describe_charge(profile, charge, self) : NULL;
    const char *name = text ? strstr(text, "in ") + strlen("in ") : NULL;
    add_amount(table, view, charge->amount);
    /* Only the name may be shortened. */
    table_add_cell(table,
                   charge->amount ? json_text(profile->functions[charge->callee].name) : NULL, name)
        ->prefix = text ? g_strndup(text, (size_t)(name - text)) : NULL;
    add_amount(table, view, charge->callee_amount);
}
