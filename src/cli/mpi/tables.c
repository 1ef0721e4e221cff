#include "cli/mpi/tables.h"

#include <math.h>
#include <stdlib.h>

#include "support/array.h"

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static void add_time(struct table *table, const struct mpi_analysis *analysis, uint64_t time)
{
    table_add_seconds(table, analysis->is_timed ? (double)time / 1e9 : NAN);
}

/* Text leaves a zero blank, so that the calls that move data stand out. */
static void add_bytes(struct table *table, const struct mpi_analysis *analysis, uint64_t bytes)
{
    table_add_cell(table, analysis->is_timed ? json_count(bytes) : NULL,
                   bytes ? format_bytes(bytes).text : NULL);
}

static void add_site(struct table *table, const struct view *view,
                     const struct mpi_analysis *analysis, const struct mpi_site *site)
{
    const struct location *location = &view->profile->locations[site->location];
    struct cost inclusive = {site->inclusive, 0};
    double share = analysis->is_timed ? share_of(site->time, analysis->time)
                                      : cost_share(inclusive, view->total);
    add_time(table, analysis, site->time);
    if (analysis->is_timed)
        table_add_unknown(table);
    else
        table_add_cost(table, view, inclusive, NULL);
    table_add_bar(table, share)->style = heat_style(share);
    table_add_count(table, site->calls);
    add_bytes(table, analysis, site->bytes_sent);
    add_bytes(table, analysis, site->bytes_received);
    table_add_text(table, site->call)->style = STYLE_BOLD;
    table_add_text(table, analysis->is_timed ? mpi_kind_name(site->kind) : NULL);
    table_add_function(table, view->profile, location->function);
    table_add_source(table, view->profile, location->file, location->line);
    add_time(table, analysis, site->least_time);
    add_time(table, analysis, site->most_time);
    table_add_number(table, analysis->is_timed ? site->most_time_rank : NO_ID, NO_ID);
}

void fill_site_table(struct table *table, const struct view *view,
                     const struct mpi_analysis *analysis)
{
    bool is_timed = analysis->is_timed;
    const struct column opening[] = {
        {"time", is_timed ? "Time" : NULL, COLUMN_NUMBER, 0},
        {"inclusive", is_timed ? NULL : "Inside", COLUMN_NUMBER, 0},
        {NULL, "", COLUMN_LABEL, 5},
        {"calls", "Calls", COLUMN_NUMBER, 0},
        {"bytes_sent", is_timed ? "Sent" : NULL, COLUMN_NUMBER, 0},
        {"bytes_received", is_timed ? "Received" : NULL, COLUMN_NUMBER, 0},
        {"call", "Call", COLUMN_LABEL, 0},
        {"kind", NULL, COLUMN_LABEL, 0},
        {"function", "From", COLUMN_FUNCTION, 0},
    };
    static const struct column closing[] = {
        {"min_time", NULL, COLUMN_NUMBER, 0},
        {"max_time", "Longest", COLUMN_NUMBER, 4},
        {"max_time_rank", "in rank", COLUMN_NUMBER, 4},
    };
    table_add_columns(table, opening, G_N_ELEMENTS(opening));
    table_add_source_columns(table, "Line", 1);
    table_add_columns(table, closing, G_N_ELEMENTS(closing));
    for (uint32_t id = 0; id < MIN(analysis->site_count, table->output->top); id++)
        add_site(table, view, analysis, &analysis->sites[id]);
}

static int compare_useful(const void *left_pointer, const void *right_pointer)
{
    const struct mpi_rank *left = left_pointer, *right = right_pointer;
    int order = compare_values(right->useful, left->useful);
    return order ? order : compare_values(left->rank, right->rank);
}

static void add_amount(struct table *table, const struct view *view,
                       const struct mpi_analysis *analysis, uint64_t amount)
{
    struct cost cost = {amount, 0};
    if (analysis->is_timed)
        add_time(table, analysis, amount);
    else
        table_add_cell(table, json_count(amount), format_cost(&view->measure, cost).text);
}

void fill_rank_table(struct table *table, const struct view *view,
                     const struct mpi_analysis *analysis, uint64_t limit)
{
    static const struct column columns[] = {
        {"rank", "Rank", COLUMN_NUMBER, 0},
        {"compute", "Compute", COLUMN_NUMBER, 0},
        {NULL, "", COLUMN_LABEL, 4},
        {"mpi", "In MPI", COLUMN_NUMBER, 0},
        {"mpi_share", "", COLUMN_NUMBER, 1},
        {"calls", "Calls", COLUMN_NUMBER, 2},
        {"bytes_sent", "Sent", COLUMN_NUMBER, 2},
        {"bytes_received", "Received", COLUMN_NUMBER, 3},
        {"host", "Host", COLUMN_TEXT, 1},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    uint32_t count = analysis->rank_count;
    g_autofree struct mpi_rank *ranks = g_new(struct mpi_rank, count + 1);
    uint64_t longest = 0;
    for (uint32_t index = 0; index < count; index++) {
        ranks[index] = analysis->ranks[index];
        longest = MAX(longest, ranks[index].useful + ranks[index].in_mpi);
    }
    if (count > limit)
        qsort(ranks, count, sizeof *ranks, compare_useful);
    for (uint32_t row = 0; row < MIN(count, limit); row++) {
        bool is_idlest = count > limit && row >= (limit + 1) / 2;
        const struct mpi_rank *rank = &ranks[is_idlest ? count - limit + row : row];
        table_add_number(table, rank->rank, NO_ID);
        add_amount(table, view, analysis, rank->useful);
        table_add_bar(table, share_of(rank->useful, longest))->style = STYLE_GOOD;
        add_amount(table, view, analysis, rank->in_mpi);
        table_add_share(table, share_of(rank->in_mpi, rank->useful + rank->in_mpi));
        table_add_count(table, rank->calls);
        add_bytes(table, analysis, rank->bytes_sent);
        add_bytes(table, analysis, rank->bytes_received);
        table_add_text(table, rank->host)->style = STYLE_FAINT;
    }
}

static int compare_bytes(const void *left_pointer, const void *right_pointer)
{
    const struct mpi_link *left = *(const struct mpi_link *const *)left_pointer;
    const struct mpi_link *right = *(const struct mpi_link *const *)right_pointer;
    int order = compare_values(right->bytes, left->bytes);
    return order ? order : compare_values(left, right);
}

void fill_link_table(struct table *table, const struct mpi_analysis *analysis, uint64_t limit)
{
    static const struct column columns[] = {
        {"sender", "From rank", COLUMN_NUMBER, 0},
        {"receiver", "To rank", COLUMN_NUMBER, 0},
        {"messages", "Messages", COLUMN_NUMBER, 0},
        {"bytes", "Bytes", COLUMN_NUMBER, 0},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    uint32_t count = analysis->link_count;
    g_autofree const struct mpi_link **links = g_new(const struct mpi_link *, count + 1);
    for (uint32_t id = 0; id < count; id++)
        links[id] = &analysis->links[id];
    if (count > limit)
        qsort(links, count, sizeof *links, compare_bytes);
    for (uint32_t row = 0; row < MIN(count, limit); row++) {
        table_add_number(table, links[row]->sender, NO_ID);
        table_add_number(table, links[row]->receiver, NO_ID);
        table_add_count(table, links[row]->messages);
        table_add_bytes(table, links[row]->bytes);
    }
}

void fill_matrix_table(struct table *table, const struct mpi_analysis *analysis,
                       uint32_t world_size)
{
    static const char *const headings[MATRIX_RANK_LIMIT] = {"to 0", "to 1", "to 2", "to 3",
                                                            "to 4", "to 5", "to 6", "to 7"};
    table_add_column(table, (struct column){NULL, "From", COLUMN_NUMBER, 0});
    for (uint32_t receiver = 0; receiver < world_size; receiver++)
        table_add_column(table, (struct column){NULL, headings[receiver], COLUMN_NUMBER, 0});
    const struct mpi_link *link = analysis->links, *end = link + analysis->link_count;
    for (uint32_t sender = 0; sender < world_size; sender++) {
        table_add_number(table, sender, NO_ID);
        for (uint32_t receiver = 0; receiver < world_size; receiver++) {
            if (link < end && link->sender == sender && link->receiver == receiver)
                table_add_bytes(table, link++->bytes);
            else
                table_add_cell(table, NULL, "·")->style = STYLE_FAINT;
        }
    }
}
