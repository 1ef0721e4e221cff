#include "cli/output/charge_cells.h"
#include "cli/output/cost_cells.h"
#include "cli/summary/parts.h"
#include "profile/naming/source.h"
#include "support/short_names.h"

enum {
    LINE_ROWS = 7
};

/* NULL unless the text is known to be what was compiled. */
static char *line_text(const struct profile *profile, const struct location *location)
{
    if (profile->without_source || location->file == NO_ID)
        return NULL;
    const struct source_text *source = profile_source(profile, location->file);
    if (source->state > SOURCE_SAVED || location->line - 1 >= source->line_count)
        return NULL;
    /* Blanks that line up continued lines would take the room of the code. */
    g_autoptr(GRegex) blanks = g_regex_new("[ \t]+", 0, 0, NULL);
    return g_strstrip(
        g_regex_replace_literal(blanks, source->lines[location->line - 1], -1, 0, " ", 0, NULL));
}

static void add_line(struct table *table, const struct view *view, const struct breakdown_row *row)
{
    const struct profile *profile = view->profile;
    const struct location *location = view_location(view, row->frame);
    double share = cost_share(row->self, view->total);
    g_autofree char *place = describe_source(profile, location->file, location->line);
    g_autofree char *text = line_text(profile, location);
    g_autofree char *name = bare_function_name(profile->functions[location->function].name);
    table_add_share(table, share)->style = heat_style(share);
    table_add_sampling_error(table, view, row->self);
    table_add_bar(table, share)->style = heat_style(share);
    table_add_cell(table, NULL, place);
    table_add_cell(table, NULL, text ?: name);
    add_charge_cells(table, view, location->line ? &row->charge : &(struct charge){0}, row->self);
}

void print_own_lines(const struct summary *summary)
{
    const struct breakdown *lines = summary->lines;
    const struct view *view = lines->view;
    OWNED(table) *table = table_create(&summary->output);
    table_add_column(table, (struct column){NULL, "Share", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 1});
    table_add_column(table, (struct column){NULL, "Line", COLUMN_PLACE, 0});
    table_add_column(table, (struct column){NULL, "Source", COLUMN_CODE, 0});
    add_charge_columns(table, view, 0);
    /* Costs without a line, such as [OpenMP idle], follow those that have one. */
    for (int has_line = 1; has_line >= 0; has_line--) {
        for (uint32_t index = 0; index < MIN(lines->row_count, LINE_ROWS); index++) {
            const struct breakdown_row *row = &lines->rows[index];
            if ((view_location(view, row->frame)->line > 0) == has_line &&
                (row->self.amount > view->total.amount / 200 || index == 0))
                add_line(table, view, row);
        }
    }
    table_print(table, NULL);
    fputc('\n', summary->output.terminal.stream);
}
