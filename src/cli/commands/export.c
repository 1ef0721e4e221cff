#include <string.h>

#include "analysis/view/quality.h"
#include "cli/output/output_file.h"
#include "cli/reading/captions.h"
#include "cli/reading/cut_options.h"
#include "cli/reading/reading.h"
#include "formats/export/export.h"
#include "profile/bursts.h"
#include "support/error.h"

#define FORMAT_NAMES "callgrind|folded|pprof|trace|dot"

struct exporter {
    const char *name;
    bool (*write)(const struct view *view, FILE *stream, GError **error);
};

static const struct exporter exporters[] = {
    {"callgrind", export_callgrind}, {"folded", export_folded}, {"pprof", export_pprof},
    {"trace", export_trace},         {"dot", export_dot},
};

static const struct exporter *find_exporter(const struct arguments *arguments)
{
    const char *name = NULL;
    for (uint32_t index = 0; index < arguments->option_count; index++) {
        const struct given_option *given = &arguments->options[index];
        if (strcmp(given->option->name, "to") == 0 && !is_time_value(given->value))
            name = given->value;
    }
    for (size_t index = 0; name && index < G_N_ELEMENTS(exporters); index++) {
        if (g_ascii_strcasecmp(exporters[index].name, name) == 0)
            return &exporters[index];
    }
    return NULL;
}

static int run_export(const struct arguments *arguments, GError **error)
{
    const struct exporter *exporter = find_exporter(arguments);
    const char *path = argument_text(arguments, "output");
    if (!exporter)
        return fail_usage(error, "export needs a format that it knows: --to " FORMAT_NAMES);
    if (!path)
        return fail_usage(error,
                          "export needs a file to write: -o FILE, or -o - for standard output.");
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    OWNED(output_file) *file = reading && reading_spares(reading, path, error)
                                   ? output_file_create(path, reading->profile, error)
                                   : NULL;
    if (!file || !exporter->write(reading->view, file->stream, error) ||
        !output_file_commit(file, error))
        return STATUS_ERROR;
    g_autoptr(GPtrArray) warnings = view_warnings(reading->view);
    if (profile_has_bursts(reading->profile))
        g_ptr_array_add(warnings, g_strdup(BURSTS_NOTE));
    print_warnings_aside(warnings);
    return STATUS_SUCCESS;
}

static const struct command_option export_options[] = {
    {.name = "to",
     .value = FORMAT_NAMES,
     .help = "The format: for KCachegrind, flame graph tools, pprof, Perfetto or Graphviz. Given "
             "again with seconds, it ends the window that --from begins."},
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "The file to write; - is standard output."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde export --to callgrind -o callgrind.out", "For KCachegrind."},
    {"sonde export --to folded -o - | flamegraph.pl > flames.svg", "Stacks in microseconds."},
    {"sonde export --to dot -o - | dot -Tpdf > calls.pdf", "The call graph, pruned."},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "[PROFILE...] --to FORMAT -o FILE",
    .summary = "Write a profile for another tool",
    .description = "Writes a profile in another tool's format. Folded stacks made from a counted "
                   "profile are an estimate.",
    .options = {export_options, selection_options},
    .examples = examples,
    .reads_timeline = true,
    .run = run_export,
};
