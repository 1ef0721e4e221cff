#include "cli/output/cost_cells.h"
#include "cli/summary/parts.h"
#include "support/array.h"
#include "support/short_names.h"

enum {
    HOT_ROWS = 7,
    LONGEST_CLIMB = 32
};

static int compare_self_costs(const void *left, const void *right, void *context)
{
    const struct graph_function *functions = context;
    return compare_values(functions[*(const uint32_t *)right].self.amount,
                          functions[*(const uint32_t *)left].self.amount);
}

static GArray *find_hottest(const struct summary *summary)
{
    struct graph_function *functions = summary->graph->functions;
    GArray *hottest = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t id = 0; id < summary->view->profile->function_count; id++) {
        if (functions[id].self.amount > summary->view->total.amount / 100)
            g_array_append_val(hottest, id);
    }
    g_array_sort_with_data(hottest, compare_self_costs, functions);
    return g_array_set_size(hottest, MIN(hottest->len, HOT_ROWS));
}

static const struct call_site *costliest_call(const struct call_graph *graph, uint32_t function)
{
    for_each_member (site, graph->sites_by_callee, function) {
        if (graph->sites[*site].caller != function)
            return &graph->sites[*site];
    }
    return NULL;
}

/* An address tells the reader nothing, so this climbs past nameless callers. */
static char *describe_caller(const struct summary *summary, uint32_t function)
{
    const struct profile *profile = summary->view->profile;
    for (int step = 0; step < LONGEST_CLIMB; step++) {
        const struct call_site *site = costliest_call(summary->graph, function);
        if (!site)
            break;
        const struct location *location = &profile->locations[site->location];
        if (location->line)
            return describe_source(profile, location->file, location->line);
        function = site->caller;
        if (!(profile->functions[function].flags & FUNCTION_NAMELESS))
            return bare_function_name(profile->functions[function].name);
    }
    return NULL;
}

uint32_t print_hottest(const struct summary *summary)
{
    const struct view *view = summary->view;
    g_autoptr(GArray) hottest = find_hottest(summary);
    if (hottest->len == 0)
        return NO_ID;
    OWNED(table) *table = table_create(&summary->output);
    table_add_column(table, (struct column){NULL, "Self", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_NUMBER, 1});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 4});
    table_add_column(table, (struct column){NULL, "Calls", COLUMN_NUMBER, 2});
    table_add_column(table, (struct column){NULL, "Function", COLUMN_FUNCTION, 0});
    table_add_column(table, (struct column){NULL, "Mostly under", COLUMN_FUNCTION, 3});
    for (unsigned index = 0; index < hottest->len; index++) {
        uint32_t id = g_array_index(hottest, uint32_t, index);
        const struct graph_function *function = &summary->graph->functions[id];
        double share = cost_share(function->self, view->total);
        table_add_cost(table, view, function->self, NULL);
        table_add_sampling_error(table, view, function->self);
        table_add_bar(table, share)->style = heat_style(share);
        table_add_cell(table, NULL,
                       function->was_called ? format_count(function->calls).text : NULL);
        table_add_function(table, view->profile, id);
        g_autofree char *caller = describe_caller(summary, id);
        table_add_cell(table, NULL, caller)->style = STYLE_FAINT;
    }
    table_print(table, NULL);
    fputc('\n', summary->output.terminal.stream);
    return g_array_index(hottest, uint32_t, 0);
}
