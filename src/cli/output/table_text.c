#include "cli/output/table_text.h"

#include <string.h>

#include "support/short_names.h"

enum {
    GAP = 2,
    LEAST_WIDTH = 8,
    COMFORTABLE_NAME_WIDTH = 44,
    COMFORTABLE_TEXT_WIDTH = 22
};

struct layout {
    unsigned natural;
    unsigned comfortable; /* Optional columns go before this one gets narrower. */
    unsigned width;       /* 0 for a column that is not shown. */
};

char *fit_function_name(const char *raw, unsigned width)
{
    static const struct name_style styles[] = {
        {1, false, false},
        {1, false, true},
        {0, false, true},
        {0, true, true},
    };
    g_autofree char *name = printable(raw);
    char *fitted = g_strdup(name);
    for (size_t style = 0; style < G_N_ELEMENTS(styles) && text_width(fitted) > width; style++) {
        g_free(fitted);
        fitted = restyle_function_name(name, styles[style]);
    }
    g_autofree char *shortest = fitted;
    return text_cut(shortest, width, strstr(shortest, "::") ? CUT_START : CUT_MIDDLE);
}

static unsigned optional_width(const char *text)
{
    return text ? text_width(text) : 0;
}

static unsigned trimmings_width(const struct cell *cell)
{
    return optional_width(cell->prefix) + optional_width(cell->suffix);
}

static void make_room(struct layout *layout, const struct column *column, const struct cell *cell)
{
    unsigned width = optional_width(cell->text), trimmings = trimmings_width(cell);
    layout->natural = MAX(layout->natural, trimmings + width);
    if (column->kind == COLUMN_FUNCTION && cell->text) {
        g_autofree char *shortest =
            restyle_function_name(cell->text, (struct name_style){0, true, true});
        width = MIN(text_width(shortest), COMFORTABLE_NAME_WIDTH);
    } else if (column->kind > COLUMN_LABEL) {
        bool is_wide = column->kind == COLUMN_CODE || column->kind == COLUMN_PLACE;
        width = MIN(width, is_wide ? COMFORTABLE_NAME_WIDTH : COMFORTABLE_TEXT_WIDTH);
    }
    layout->comfortable = MAX(layout->comfortable, trimmings + width);
}

static struct layout *measure_columns(struct table *table)
{
    struct layout *layouts = g_new0(struct layout, table->column_count + 1);
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct cell *cells = table_row(table, row);
        for (uint32_t index = 0; index < table->column_count; index++) {
            if (table->columns[index].heading)
                make_room(&layouts[index], &table->columns[index], &cells[index]);
        }
    }
    for (uint32_t index = 0; index < table->column_count; index++) {
        const struct column *column = &table->columns[index];
        struct layout *layout = &layouts[index];
        /* An optional column that is blank all the way down is not worth its heading. */
        if (column->heading && (layout->natural > 0 || !column->optional)) {
            layout->natural = MAX(layout->natural, text_width(column->heading));
            layout->comfortable = MAX(layout->comfortable, text_width(column->heading));
        }
        layout->width = layout->comfortable;
    }
    return layouts;
}

static unsigned line_width(const struct table *table, const struct layout *layouts)
{
    unsigned width = 0;
    for (uint32_t index = 0; index < table->column_count; index++)
        width += layouts[index].width ? layouts[index].width + GAP : 0;
    return width ? width - GAP : 0;
}

static bool drop_optional_column(const struct table *table, struct layout *layouts)
{
    struct layout *victim = NULL;
    for (unsigned index = 0, highest = 1; index < table->column_count; index++) {
        if (layouts[index].width > 0 && table->columns[index].optional >= highest) {
            highest = table->columns[index].optional;
            victim = &layouts[index];
        }
    }
    if (victim)
        victim->width = 0;
    return victim != NULL;
}

static bool narrow_widest_column(const struct table *table, struct layout *layouts)
{
    struct layout *widest = NULL;
    for (uint32_t index = 0; index < table->column_count; index++) {
        if (table->columns[index].kind > COLUMN_LABEL &&
            layouts[index].width > (widest ? widest->width : LEAST_WIDTH))
            widest = &layouts[index];
    }
    if (widest)
        widest->width--;
    return widest != NULL;
}

/* A wide column's going may have made room for narrow ones that went before it. Of columns that
 * are equally optional, a later one may only make sense after an earlier one. */
static void restore_optional_columns(const struct table *table, struct layout *layouts)
{
    for (unsigned optional = 1; optional <= table->column_count; optional++) {
        for (uint32_t index = 0; index < table->column_count; index++) {
            struct layout *layout = &layouts[index];
            if (table->columns[index].optional != optional || layout->width == layout->comfortable)
                continue;
            if (line_width(table, layouts) + GAP + layout->comfortable >
                table->output->terminal.width)
                break;
            layout->width = layout->comfortable;
        }
    }
}

static struct layout *lay_out(struct table *table)
{
    unsigned limit = table->output->terminal.width;
    struct layout *layouts = measure_columns(table);
    while (line_width(table, layouts) > limit &&
           (drop_optional_column(table, layouts) || narrow_widest_column(table, layouts)))
        continue;
    restore_optional_columns(table, layouts);
    for (unsigned spare = limit - MIN(limit, line_width(table, layouts)), before = 0;
         spare != before;) {
        before = spare;
        for (uint32_t index = 0; index < table->column_count && spare > 0; index++) {
            unsigned step = layouts[index].width
                                ? MIN(spare, layouts[index].natural - layouts[index].width)
                                : 0;
            step = MIN(step, table->columns[index].optional ? 1U : 3U);
            layouts[index].width += step;
            spare -= step;
        }
    }
    return layouts;
}

bool table_shows_column(struct table *table, const char *key)
{
    g_autofree struct layout *layouts = lay_out(table);
    for (uint32_t index = 0; index < table->column_count; index++) {
        if (g_strcmp0(table->columns[index].key, key) == 0)
            return layouts[index].width > 0;
    }
    return false;
}

unsigned table_room_in_last_column(struct table *table)
{
    g_autofree struct layout *layouts = lay_out(table);
    unsigned limit = table->output->terminal.width;
    return layouts[table->column_count - 1].width + limit - MIN(limit, line_width(table, layouts));
}

static char *fit_text(const char *text, enum column_kind kind, unsigned width)
{
    if (kind == COLUMN_FUNCTION)
        return fit_function_name(text, width);
    return text_cut(text, width, kind >= COLUMN_PATH ? CUT_START : CUT_END);
}

/* `blanks` are owed before the next text, so that no line ends in spaces. */
static void print_cell(const struct terminal *terminal, const struct cell *cell,
                       enum column_kind kind, unsigned width, unsigned *blanks)
{
    unsigned least_text = MIN(MIN(optional_width(cell->text), 2 * LEAST_WIDTH), width);
    g_autofree char *prefix =
        text_cut(cell->prefix ? cell->prefix : "", width - least_text, CUT_START);
    unsigned room = width - text_width(prefix);
    const char *suffix =
        cell->suffix && text_width(cell->suffix) + least_text <= room ? cell->suffix : "";
    room -= text_width(suffix);
    g_autofree char *kept = g_strdup(cell->text ?: "");
    if (text_width(kept) > room)
        kept[strlen(kept) - cell->extra] = '\0';
    g_autofree char *text = fit_text(kept, kind, room);
    unsigned padding = room - text_width(text);
    if (padding == width || kind == COLUMN_NUMBER) {
        *blanks += padding;
        padding = 0;
    }
    if (*prefix || *text || *suffix) {
        fprintf(terminal->stream, "%*s", (int)*blanks, "");
        *blanks = 0;
        terminal_print(terminal, STYLE_FAINT, "%s", prefix);
        terminal_print(terminal, cell->style, "%s", text);
        terminal_print(terminal, STYLE_FAINT, "%s", suffix);
    }
    *blanks += padding + GAP;
}

void table_print_text(struct table *table)
{
    const struct terminal *terminal = &table->output->terminal;
    g_autofree struct layout *layouts = lay_out(table);
    bool has_headings = false;
    for (uint32_t index = 0; index < table->column_count; index++)
        has_headings |= layouts[index].width > 0 && *table->columns[index].heading;
    for (size_t line = !has_headings; line <= table_row_count(table); line++) {
        unsigned blanks = 0;
        const struct cell *cells = line > 0 ? table_row(table, line - 1) : NULL;
        for (uint32_t index = 0; index < table->column_count; index++) {
            const struct column *column = &table->columns[index];
            struct cell heading = {.text = (char *)column->heading, .style = STYLE_BOLD};
            if (layouts[index].width > 0)
                print_cell(terminal, cells ? &cells[index] : &heading, column->kind,
                           layouts[index].width, &blanks);
        }
        fputc('\n', terminal->stream);
    }
}
