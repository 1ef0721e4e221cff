#include "cli/mpi/tables.h"

#include <math.h>
#include <stdlib.h>

#include "cli/mpi/waits.h"
#include "support/array.h"

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

void add_mpi_time(struct table *table, const struct mpi_analysis *analysis, uint64_t time)
{
    table_add_seconds(table, analysis->is_timed ? (double)time / 1e9 : NAN);
}

/* Text leaves a zero blank, so that the calls that move data stand out. */
void add_mpi_bytes(struct table *table, const struct mpi_analysis *analysis, uint64_t bytes)
{
    table_add_cell(table, analysis->is_timed ? json_count(bytes) : NULL,
                   bytes ? format_bytes(bytes).text : NULL);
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
    struct cost cost = {.amount = amount};
    if (analysis->is_timed)
        add_mpi_time(table, analysis, amount);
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
    add_wait_columns(table);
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
        add_mpi_bytes(table, analysis, rank->bytes_sent);
        add_mpi_bytes(table, analysis, rank->bytes_received);
        table_add_text(table, rank->host)->style = STYLE_FAINT;
        add_wait_cells(table, &rank->wait);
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
