#include "cli/io/tables.h"

#include "base/text.h"
#include "cli/output/cost_cells.h"

const char *short_path(const struct profile *profile, const char *path)
{
    const char *rest = profile->directory ? text_after(path, profile->directory) : NULL;
    return rest && *rest == '/' ? rest + 1 : path;
}

static struct table *table_of_amounts(const struct output *output)
{
    static const struct column columns[] = {
        {"time", "Time", COLUMN_NUMBER, 0},     {"bytes_read", "Read", COLUMN_NUMBER, 0},
        {"reads", "Reads", COLUMN_NUMBER, 0},   {"bytes_written", "Written", COLUMN_NUMBER, 0},
        {"writes", "Writes", COLUMN_NUMBER, 0}, {"opens", "Opens", COLUMN_NUMBER, 2},
        {"stats", "Stats", COLUMN_NUMBER, 3},   {"others", NULL, COLUMN_NUMBER, 0}};
    struct table *table = table_create(output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    return table;
}

static void add_count(struct table *table, uint64_t count)
{
    table_add_cell(table, json_count(count), count ? format_count(count).text : NULL);
}

static void add_bytes(struct table *table, uint64_t bytes)
{
    table_add_cell(table, json_count(bytes), bytes ? format_bytes(bytes).text : NULL);
}

static void add_amounts(struct table *table, const struct io_amounts *amounts)
{
    table_add_seconds(table, (double)amounts->time / 1e9);
    add_bytes(table, amounts->bytes_read);
    add_count(table, amounts->calls[IO_READ]);
    add_bytes(table, amounts->bytes_written);
    add_count(table, amounts->calls[IO_WRITE]);
    add_count(table, amounts->calls[IO_OPEN]);
    add_count(table, amounts->calls[IO_STAT]);
    add_count(table, amounts->calls[IO_OTHER]);
}

static void add_path(struct table *table, const struct view *view, const struct io_file *file)
{
    table_add_cell(table, json_text(file->path), short_path(view->profile, file->path));
}

void print_io_files(const struct output *output, const struct view *view,
                    const struct io_analysis *io, json_t *head)
{
    const struct column columns[] = {
        {"size", "Size", COLUMN_NUMBER, 0},
        {"files", "Files", COLUMN_NUMBER, 2},
        {"ranks", view->profile->world_size > 1 ? "Ranks" : NULL, COLUMN_NUMBER, 2},
        {"path", "Path", COLUMN_PATH, 0}};
    OWNED(table) *table = table_of_amounts(output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (uint32_t id = 0; id < MIN(io->file_count, output->top); id++) {
        const struct io_file *file = &io->files[id];
        add_amounts(table, &file->amounts);
        file->size ? table_add_bytes(table, file->size) : table_add_unknown(table);
        file->files ? table_add_count(table, file->files) : table_add_unknown(table);
        add_count(table, file->ranks);
        add_path(table, view, file);
    }
    table_print(table, head);
}

void print_io_sites(const struct output *output, const struct view *view,
                    const struct io_analysis *io, json_t *head)
{
    const struct profile *profile = view->profile;
    bool has_lines = false;
    for (uint32_t id = 0; id < io->site_count; id++)
        has_lines |=
            io->sites[id].location != NO_ID && profile->locations[io->sites[id].location].line > 0;
    OWNED(table) *table = table_of_amounts(output);
    table_add_column(table,
                     (struct column){"function", "Function", COLUMN_FUNCTION, has_lines ? 4 : 0});
    table_add_source_columns(table, "Line", has_lines ? 0 : 4);
    table_add_column(table, (struct column){"via", "Through", COLUMN_FUNCTION, 1});
    table_add_column(table, (struct column){"path", "Path", COLUMN_PATH, 0});
    for (uint32_t id = 0; id < MIN(io->site_count, output->top); id++) {
        const struct io_site *site = &io->sites[id];
        add_amounts(table, &site->amounts);
        table_add_place(table, profile, site->location);
        table_add_function(table, profile, site->callee);
        add_path(table, view, &io->files[site->file]);
    }
    table_print(table, head);
}

void print_io_sizes(const struct output *output, const struct view *view,
                    const struct io_analysis *io, json_t *head)
{
    static const struct column columns[] = {
        {"from", "From", COLUMN_NUMBER, 0},   {"below", "Below", COLUMN_NUMBER, 0},
        {"calls", "Calls", COLUMN_NUMBER, 0}, {"bytes", "Bytes", COLUMN_NUMBER, 0},
        {"time", "Time", COLUMN_NUMBER, 0},   {NULL, "", COLUMN_LABEL, 1}};
    (void)view;
    OWNED(table) *table = table_create(output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (unsigned index = 0; index < SIZE_CLASS_COUNT; index++) {
        table_add_bytes(table, index > 0 ? size_class_limit(index - 1) : 0);
        index + 1 < SIZE_CLASS_COUNT ? table_add_bytes(table, size_class_limit(index))
                                     : table_add_unknown(table);
        add_count(table, io->total.sized_calls[index]);
        add_bytes(table, io->total.sized_bytes[index]);
        table_add_seconds(table, (double)io->total.sized_time[index] / 1e9);
        table_add_bar(table, (double)io->total.sized_time[index] / (double)MAX(io->total.time, 1));
    }
    table_print(table, head);
}
