/* The table of call sites, or of their contexts. */
#include "analysis/parallel/mpi_json.h"
#include "analysis/parallel/mpi_sites.h"
#include "analysis/view/own_code.h"
#include "cli/mpi/tables.h"
#include "cli/mpi/waits.h"
#include "support/short_names.h"

/* Of all MPI calls, for a site's callers to be listed. */
static const double notable_share = 0.01;

struct listing {
    struct table *table;
    const struct view *view;
    const struct mpi_analysis *analysis;
};

static void fill_data(const struct listing *listing, uint32_t count)
{
    static const char *const keys[] = {
        "time",          "inclusive", "calls", "bytes_sent", "bytes_received", "call",
        "kind",          "function",  "file",  "line",       "min_time",       "max_time",
        "max_time_rank", "via",       "wait",  "wait_error", "transfer"};
    struct table *table = listing->table;
    table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
    if (listing->analysis->is_by_context)
        table_add_column(table, (struct column){.key = "stack"});
    else if (table->output->format == FORMAT_JSON)
        table_add_column(table, (struct column){.key = "callers"});
    for (uint32_t id = 0; id < count; id++)
        table_add_object(
            table, mpi_site_json(listing->view, listing->analysis, &listing->analysis->sites[id]));
}

static void add_text_columns(struct table *table, bool is_timed)
{
    table_add_column(table, (struct column){NULL, is_timed ? "Time" : "Inside", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 5});
    add_wait_columns(table);
    static const struct column opening[] = {
        {NULL, "Calls", COLUMN_NUMBER, 0},    {NULL, "Sent", COLUMN_NUMBER, 2},
        {NULL, "Received", COLUMN_NUMBER, 3}, {NULL, "Call", COLUMN_LABEL, 0},
        {NULL, "From", COLUMN_FUNCTION, 0},
    };
    static const struct column closing[] = {
        {NULL, "Longest", COLUMN_NUMBER, 4},
        {NULL, "in rank", COLUMN_NUMBER, 4},
    };
    table_add_columns(table, opening, G_N_ELEMENTS(opening));
    table_add_source_columns(table, "Line", 0);
    table_add_columns(table, closing, G_N_ELEMENTS(closing));
}

static double share_of_all(const struct listing *listing, struct caller amounts)
{
    if (!listing->analysis->is_timed)
        return cost_share((struct cost){.amount = amounts.cost}, listing->view->total);
    return (double)amounts.cost / (double)MAX(listing->analysis->time, 1);
}

static void add_cost(const struct listing *listing, struct caller amounts,
                     const struct mpi_wait *wait)
{
    struct table *table = listing->table;
    if (listing->analysis->is_timed)
        table_add_seconds(table, (double)amounts.cost / 1e9);
    else
        table_add_cost(table, listing->view, (struct cost){.amount = amounts.cost}, NULL);
    table_add_bar(table, share_of_all(listing, amounts))->style =
        heat_style(share_of_all(listing, amounts));
    add_wait_cells(table, wait);
    table_add_count(table, amounts.calls);
}

/* Returns the index of the function's cell. */
static size_t add_place(const struct listing *listing, uint32_t id)
{
    size_t cell = listing->table->cell_count;
    table_add_place(listing->table, listing->view->profile, id);
    if (id == NO_ID)
        listing->table->cells[cell].text = g_strdup("elsewhere");
    return cell;
}

static void skip_cells(struct table *table, unsigned count)
{
    while (count-- > 0)
        table_add_unknown(table);
}

/* One without amounts shows only the place. */
static void add_caller(const struct listing *listing, struct caller caller, bool is_last)
{
    struct table *table = listing->table;
    size_t first = table->cell_count;
    bool has_cost = caller.calls + caller.cost > 0;
    if (has_cost)
        add_cost(listing, caller, &(struct mpi_wait){0});
    skip_cells(table, has_cost ? 3 : 9);
    size_t name = add_place(listing, caller.location);
    table->cells[name].prefix = g_strdup(is_last ? "└ " : "├ ");
    skip_cells(table, 2);
    for (size_t cell = first; cell < name; cell++)
        table->cells[cell].style = STYLE_FAINT;
}

static void add_callers(const struct listing *listing, const struct mpi_site *site)
{
    if (site->callers.count == 1 && is_own_location(listing->view->profile, site->location))
        return;
    struct caller caller, next;
    for (uint32_t row = 0; shown_caller(site->callers, row, &caller); row++)
        add_caller(listing, caller, !shown_caller(site->callers, row + 1, &next));
}

static void add_stack(const struct listing *listing, const struct mpi_site *site)
{
    const struct view *view = view_whole(listing->view);
    for (uint32_t frame = mpi_context_caller(view, site->frame, true), next; frame != NO_ID;
         frame = next) {
        next = mpi_context_caller(view, frame, true);
        add_caller(listing, (struct caller){.location = view->frames[frame].location},
                   next == NO_ID);
    }
}

static void add_site(const struct listing *listing, const struct mpi_site *site)
{
    struct table *table = listing->table;
    const struct mpi_analysis *analysis = listing->analysis;
    struct caller amounts = mpi_site_amounts(site);
    add_cost(listing, amounts, &site->wait);
    add_mpi_bytes(table, analysis, site->bytes_sent);
    add_mpi_bytes(table, analysis, site->bytes_received);
    table_add_text(table, site->call)->style = STYLE_BOLD;
    size_t name = add_place(listing, site->location);
    if (site->via != NO_ID) {
        g_autofree char *via =
            bare_function_name(listing->view->profile->functions[site->via].name);
        table->cells[name].suffix = g_strdup_printf(" in %s", via);
    }
    if (site->most_time_rank == NO_ID)
        table_add_unknown(table);
    else
        add_mpi_time(table, analysis, site->most_time);
    table_add_number(table, analysis->is_timed ? site->most_time_rank : NO_ID, NO_ID);
    if (analysis->is_by_context)
        add_stack(listing, site);
    else if (share_of_all(listing, amounts) >= notable_share)
        add_callers(listing, site);
}

void fill_site_table(struct table *table, const struct view *view,
                     const struct mpi_analysis *analysis)
{
    struct listing listing = {table, view, analysis};
    uint32_t count = (uint32_t)MIN(analysis->site_count, table->output->top);
    if (table->output->format != FORMAT_TEXT) {
        fill_data(&listing, count);
        return;
    }
    add_text_columns(table, analysis->is_timed);
    for (uint32_t id = 0; id < count; id++)
        add_site(&listing, &analysis->sites[id]);
}
