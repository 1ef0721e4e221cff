#include "cli/mpi/open_calls.h"

#include "analysis/hangs/hang_json.h"
#include "analysis/parallel/mpi_sites.h"
#include "analysis/view/start_up.h"
#include "cli/reading/captions.h"
#include "support/ranges.h"

enum {
    SHOWN_CALLERS = 3
};

static void fill_data(struct table *table, const struct hang *hang, uint32_t count)
{
    static const char *const keys[] = {"ranks", "state",    "call", "time", "waits_for",
                                       "tag",   "function", "file", "line", "stack"};
    table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
    for (uint32_t id = 0; id < count; id++)
        table_add_object(table, rank_group_json(hang, &hang->groups[id]));
}

static void add_ranks(struct table *table, const GArray *ranks)
{
    g_autofree char *list = describe_ranges((const uint32_t *)ranks->data, ranks->len);
    table_add_cell(table, NULL, ranks->len ? list : NULL);
}

static void add_place(struct table *table, const struct view *view, uint32_t frame,
                      const char *prefix)
{
    uint32_t location = frame == NO_ID ? NO_ID : view->frames[frame].location;
    table_add_place(table, view->profile, location)->prefix = g_strdup(prefix);
}

static void add_group(struct table *table, const struct view *view, const bool *is_start_up,
                      const struct rank_group *group)
{
    add_ranks(table, group->ranks);
    table_add_text(table, standing_name(group->first))->style = STYLE_BOLD;
    table_add_cell(table, NULL, group->lasted ? format_nanoseconds(group->lasted).text : NULL);
    add_ranks(table, group->awaited);
    bool has_tags =
        group->first->partner_count > 0 && group->first->partners->kind <= PARTNER_SOURCE;
    if (group->has_one_tag && group->tag != NO_ID)
        table_add_number(table, group->tag, NO_ID);
    else
        table_add_text(table, group->has_one_tag ? "any" : has_tags ? "several" : NULL);
    uint32_t frame = standing_own_frame(view, group->first);
    uint32_t before_place = (uint32_t)(table->cell_count % table->column_count);
    add_place(table, view, frame, NULL);
    for (uint32_t depth = 0;
         frame != NO_ID && depth < SHOWN_CALLERS &&
         (frame = mpi_context_caller(view, frame, true)) != NO_ID && !is_start_up[frame];
         depth++) {
        for (uint32_t column = 0; column < before_place; column++)
            table_add_unknown(table);
        add_place(table, view, frame, "└ ");
    }
}

static void fill_text(struct table *table, const struct hang *hang, uint32_t count)
{
    static const struct column columns[] = {
        {NULL, "Ranks", COLUMN_TEXT, 0},      {NULL, "Still in", COLUMN_LABEL, 0},
        {NULL, "At least", COLUMN_NUMBER, 0}, {NULL, "Waiting for", COLUMN_TEXT, 0},
        {NULL, "Tag", COLUMN_NUMBER, 0},      {NULL, "Function", COLUMN_FUNCTION, 0},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    table_add_source_columns(table, "Line", 1);
    g_autofree bool *is_start_up = find_start_up_frames(hang->view);
    for (uint32_t id = 0; id < count; id++)
        add_group(table, hang->view, is_start_up, &hang->groups[id]);
}

void print_open_calls(const struct reading *reading, const struct hang *hang, json_t *head)
{
    const struct terminal *terminal = &reading->output.terminal;
    uint32_t count = hang ? (uint32_t)MIN(hang->group_count, reading->output.top) : 0;
    OWNED(table) *table = table_create(&reading->output);
    if (!reading_is_text(reading)) {
        fill_data(table, hang, count);
        table_print(table, head);
        return;
    }
    json_decref(head);
    terminal_wrap(terminal, hang ? STYLE_BOLD : STYLE_PLAIN, 0,
                  hang ? hang->verdict : "No MPI call was open at the end.");
    if (!hang)
        return;
    putchar('\n');
    fill_text(table, hang, count);
    table_print(table, NULL);
    reading_print_rest(reading, hang->group_count, "groups of ranks");
}
