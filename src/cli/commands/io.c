#include <string.h>

#include "cli/io/tables.h"
#include "cli/reading/captions.h"
#include "profile/loading/load_io.h"
#include "support/error.h"

enum {
    OVERVIEW_ROWS = 8
};

typedef void listing(const struct output *output, const struct view *view,
                     const struct io_analysis *io, json_t *head);

/* In the order of the choices of --by. */
static listing *const listings[] = {print_io_files, print_io_sites, print_io_sizes};

static json_t *json_head(const struct reading *reading, const struct io_amounts *total)
{
    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "bytes_read", json_count(total->bytes_read));
    json_object_set_new(head, "bytes_written", json_count(total->bytes_written));
    json_object_set_new(head, "time", json_nanoseconds(total->time));
    return head;
}

static void print_remarks(const struct reading *reading, const struct io_analysis *io)
{
    for (uint32_t id = 0; id < MIN(io->file_count, reading->output.top); id++) {
        const struct io_file *file = &io->files[id];
        if (is_written_over(file))
            reading_print_remark(
                reading, "%s got %s for a size of %s, so it was written over.%s",
                short_path(reading->profile, file->path),
                format_bytes(file->amounts.bytes_written).text, format_bytes(file->size).text,
                g_str_has_suffix(file->path, ".nc") ? " NetCDF fills its variables first, unless "
                                                      "you call nf90_set_fill with nf90_nofill."
                                                    : "");
    }
    reading_print_remark(reading,
                         "The calls are those that reached the kernel, after any buffering.");
}

static void print_text(struct reading *reading, const struct arguments *arguments, listing *print,
                       const struct io_analysis *io)
{
    terminal_print(&reading->output.terminal, STYLE_BOLD, "%s read and %s written, in %s.\n\n",
                   format_bytes(io->total.bytes_read).text,
                   format_bytes(io->total.bytes_written).text,
                   format_nanoseconds(io->total.time).text);
    bool is_overview = !argument_given(arguments, "by");
    if (is_overview && !argument_given(arguments, "top"))
        reading->output.top = OVERVIEW_ROWS;
    print(&reading->output, reading->view, io, NULL);
    if (is_overview) {
        putchar('\n');
        print_io_sites(&reading->output, reading->view, io, NULL);
    }
    reading_end_table();
    if (print == print_io_files)
        reading_print_rest(reading, io->file_count, "files");
    if (is_overview || print == print_io_sites)
        reading_print_rest(reading, io->site_count, "lines");
    print_remarks(reading, io);
}

static int run_io(const struct arguments *arguments, GError **error)
{
    unsigned by = 0;
    if (!argument_choice(arguments, "by", &by, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading)
        return STATUS_ERROR;
    OWNED(io_analysis) *io = io_analyse(reading->view);
    if (!io) {
        (void)fail(error, "this profile has no operations on files.\nRecord them with: sonde "
                          "record --io PROGRAM");
        return STATUS_ERROR;
    }
    if (profile_io(reading->profile)->has_unplaced &&
        !refuse_filters(arguments, "thread focus",
                        "Some calls were recorded without their thread and line.", error))
        return STATUS_USAGE;
    reading_print_heading(reading);
    if (reading_is_text(reading))
        print_text(reading, arguments, listings[by], io);
    else
        listings[by](&reading->output, reading->view, io, json_head(reading, &io->total));
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option io_options[] = {
    {.name = "by",
     .letter = 'b',
     .value = "file|site|size",
     .help = "Show one table: files (the default for CSV and JSON), lines of your code, or the "
             "sizes of reads and writes."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde io", "The files and the lines that take longest."},
    {"sonde io --by size --focus write_restart", "How large one routine's reads and writes are."},
    {"sonde tree --metric bytes_written", "The writing by whole stack."},
    {0},
};

const struct command io_command = {
    .name = "io",
    .operands = "[PROFILE...]",
    .summary = "Show which files are read and written, and by which lines",
    .description = "After record --io, shows the bytes, calls and time for each file and each line "
                   "of your code. "
                   "Files whose paths differ only in numbers are one row.",
    .options = {io_options, selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .can_skip_estimate = true,
    .run = run_io,
};
