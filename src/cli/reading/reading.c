#include "cli/reading/reading.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/view/lookup.h"
#include "analysis/view/quality.h"
#include "cli/output/progress.h"
#include "cli/output/table_text.h"
#include "cli/reading/newest.h"
#include "formats/input.h"
#include "support/error.h"

enum {
    DEFAULT_TEXT_ROWS = 20
};

const struct command_option selection_options[] = {
    {.name = "metric",
     .letter = 'm',
     .value = "NAME",
     .help = "What to measure: cpu or wall when sampled; Ir, Flops and others when counted. sonde "
             "info lists them."},
    {.name = "focus", .value = "FUNCTION", .help = "Keep only what ran in FUNCTION or below it."},
    {.name = "rank", .value = "LIST", .help = "Keep only these MPI ranks, as in 0,4-7."},
    {.name = "thread",
     .value = "LIST",
     .help = "Keep only these threads; each process counts from 0."},
    {.name = "part",
     .value = "LIST",
     .help = "Keep only these parts of a run that was dumped in parts."},
    {.name = "no-inline", .help = "Charge inlined code to the function that holds it."},
    {.name = "exe", .value = "PROGRAM", .help = "The program that wrote a gmon.out file."},
    {0},
};

const struct command_option output_options[] = {
    {.name = "format",
     .letter = 'f',
     .value = "text|csv|json",
     .help = "Text shows the top rows; CSV and JSON show all."},
    {.name = "top", .letter = 'n', .value = "N", .help = "Show N rows; 0 shows all."},
    {0},
};

bool output_from_arguments(struct output *output, const struct arguments *arguments, GError **error)
{
    static const char *const names[] = {
        [FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    const char *name = argument_text(arguments, "format");
    size_t format = 0;
    while (name && format < G_N_ELEMENTS(names) && g_ascii_strcasecmp(name, names[format]) != 0)
        format++;
    if (format == G_N_ELEMENTS(names))
        return fail_usage(error, "--format takes text, csv or json, not '%s'.", name);
    *output = (struct output){(enum format)format, terminal_for(stdout),
                              format == FORMAT_TEXT ? DEFAULT_TEXT_ROWS : 0};
    if (!argument_number(arguments, "top", 0, UINT32_MAX, &output->top, error))
        return false;
    if (output->top == 0)
        output->top = UINT32_MAX;
    return true;
}

static bool mentions(const struct arguments *arguments, const char *option, const char *word)
{
    const char *text = argument_text(arguments, option);
    return text && strcasestr(text, word);
}

bool reading_select(struct reading *reading, const struct arguments *arguments, const char *metric,
                    GError **error)
{
    struct selection *selection = &reading->selection;
    selection->metric = metric;
    selection->without_inlining = argument_given(arguments, "no-inline");
    selection->with_loops = mentions(arguments, "by", "loop");
    selection->threads =
        lookup_threads(reading->profile, argument_text(arguments, "rank"),
                       argument_text(arguments, "thread"), argument_text(arguments, "part"), error);
    if (!selection->threads)
        return false;
    const char *focus = argument_text(arguments, "focus");
    if (focus) {
        selection->focus = lookup_function(reading->profile, focus, &reading->focus, error);
        if (!selection->focus)
            return false;
    }
    reading->view = view_create(reading->profile, selection, error);
    return reading->view != NULL;
}

static bool needs_addresses(const struct arguments *arguments)
{
    return !arguments->command->can_fold_addresses || mentions(arguments, "by", "loop") ||
           mentions(arguments, "metric", "Flops") || argument_given(arguments, "with");
}

struct reading *reading_load(const struct arguments *arguments, const char *const *paths,
                             size_t count, GError **error)
{
    OWNED(reading) *reading = g_new0(struct reading, 1);
    reading->focus = NO_ID;
    if (!output_from_arguments(&reading->output, arguments, error))
        return NULL;
    g_autofree char *newest = count == 0 ? newest_profile(error) : NULL;
    if (count == 0 && !newest)
        return NULL;

    struct progress progress = {.label = "Reading"};
    struct open_options options = {.executable = argument_text(arguments, "exe"),
                                   .folds_addresses = !needs_addresses(arguments),
                                   .observer =
                                       &(struct load_observer){progress_advance, &progress}};
    g_autofree const char **list = g_new0(const char *, count + 2);
    for (size_t index = 0; index < MAX(count, 1); index++)
        list[index] = newest ? newest : paths[index];
    reading->profile = profile_create();
    bool is_open = profile_open(reading->profile, list, &options, error);
    progress_wipe(&progress);
    return is_open ? g_steal_pointer(&reading) : NULL;
}

struct reading *reading_open_paths(const struct arguments *arguments, const char *const *paths,
                                   size_t count, GError **error)
{
    OWNED(reading) *reading = reading_load(arguments, paths, count, error);
    if (!reading || !reading_select(reading, arguments, argument_text(arguments, "metric"), error))
        return NULL;
    return g_steal_pointer(&reading);
}

struct reading *reading_open(const struct arguments *arguments, uint32_t first_profile,
                             GError **error)
{
    return reading_open_paths(arguments, (const char *const *)arguments->operands + first_profile,
                              arguments->operand_count - first_profile, error);
}

bool reading_keep_inlining(struct reading *reading, GError **error)
{
    if (!reading->selection.without_inlining)
        return true;
    reading->selection.without_inlining = false;
    view_destroy(reading->view);
    reading->view = view_create(reading->profile, &reading->selection, error);
    return reading->view != NULL;
}

bool reading_spares(const struct reading *reading, const char *path, GError **error)
{
    struct stat output, input;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (uint32_t index = 0; index < reading->profile->path_count; index++) {
        if (stat(reading->profile->paths[index], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return fail_usage(
                error, "%s is the profile that is being read.\nChoose another path with -o.", path);
    }
    return true;
}

void reading_destroy(struct reading *reading)
{
    g_clear_pointer(&reading->view, view_destroy);
    g_clear_pointer(&reading->profile, profile_destroy);
    g_free((void *)reading->selection.threads);
    g_free((void *)reading->selection.focus);
    g_free(reading);
}

json_t *reading_json_head(const struct reading *reading)
{
    const struct view *view = reading->view;
    g_autoptr(GPtrArray) warnings = view_warnings(view);
    json_t *list = json_array();
    for (unsigned index = 0; index < warnings->len; index++)
        json_array_append_new(list, json_text(warnings->pdata[index]));
    return json_pack("{so so so so}", "metric", json_text(view->measure.name), "unit",
                     json_text(view->measure.unit), "total", json_cost(&view->measure, view->total),
                     "warnings", list);
}

char *describe_total(const struct view *view)
{
    const struct measure *measure = &view->measure;
    const char *description = metric_description(measure->name);
    struct number_text total = measure->is_time || measure->is_rate
                                   ? format_cost(measure, view->total)
                                   : format_count(view->total.amount);
    GString *text = g_string_new(total.text);
    if (description && !measure->is_time)
        g_string_append_printf(text, " %s (%s)", description, measure->name);
    else
        g_string_append_printf(text, " %s", measure->name);
    if (measure->is_sampled)
        g_string_append_printf(text, ", %s sample%s", format_count(view->total.basis).text,
                               plural(view->total.basis));
    struct run_facts facts = gather_run_facts(view->profile);
    if (facts.ranks > 1)
        g_string_append_printf(text, ", %s ranks", format_count(facts.ranks).text);
    else if (facts.processes > 1)
        g_string_append_printf(text, ", %s processes", format_count(facts.processes).text);
    if (facts.threads > facts.processes)
        g_string_append_printf(text, ", %s threads", format_count(facts.threads).text);
    return g_string_free(text, false);
}

static void print_selection(const struct reading *reading)
{
    const struct terminal *terminal = &reading->output.terminal;
    const struct view *view = reading->view;
    uint32_t selected = 0;
    for (uint32_t thread = 0; thread < reading->profile->thread_count; thread++)
        selected += view->threads[thread];
    if (selected < reading->profile->thread_count)
        terminal_print(terminal, STYLE_PLAIN, "Only the %u selected thread%s\n", selected,
                       plural(selected));
    if (reading->focus != NO_ID) {
        g_autofree char *name = printable(reading->profile->functions[reading->focus].name);
        g_autofree char *fitted = fit_function_name(name, terminal->width - 30);
        terminal_print(terminal, STYLE_PLAIN, "Only within %s, %s of the run\n", fitted,
                       format_share(cost_share(view->total, view->unfocused_total)).text);
    }
}

void reading_print_heading(const struct reading *reading)
{
    if (!reading_is_text(reading))
        return;
    const struct terminal *terminal = &reading->output.terminal;
    const struct profile *profile = reading->profile;
    g_autofree char *source = profile->path_count == 1
                                  ? printable(profile->paths[0])
                                  : g_strdup_printf("%u profiles", profile->path_count);
    g_autofree char *short_source = text_cut(source, terminal->width / 2, CUT_START);
    g_autofree char *command = printable(profile->command ? profile->command : profile->engine);
    g_autofree char *short_command =
        text_cut(command, terminal->width - text_width(short_source) - 2, CUT_END);
    terminal_print(terminal, STYLE_BOLD, "%s", short_command);
    terminal_print(terminal, STYLE_FAINT, "  %s\n", short_source);
    g_autofree char *total = describe_total(reading->view);
    terminal_wrap(terminal, STYLE_PLAIN, 0, total);
    print_selection(reading);
    fputc('\n', terminal->stream);
}

/* Whether a blank line is due, should a remark follow. */
static bool follows_table;

void reading_end_table(void)
{
    follows_table = true;
}

void print_warning(const struct terminal *terminal, const char *text)
{
    static const char label[] = "Warning: ";
    terminal_print(terminal, STYLE_WARNING, "%s", label);
    terminal_wrap(terminal, STYLE_PLAIN, strlen(label), text);
}

void print_warnings(const struct output *output, const GPtrArray *warnings)
{
    if (warnings->len > 0 && output->format == FORMAT_TEXT)
        fputc('\n', output->terminal.stream);
    for (unsigned index = 0; index < warnings->len; index++) {
        if (output->format == FORMAT_TEXT) {
            print_warning(&output->terminal, warnings->pdata[index]);
        } else {
            g_autofree char *text = printable(warnings->pdata[index]);
            fprintf(stderr, "sonde: warning: %s\n", text);
        }
    }
}

void reading_print_warnings(const struct reading *reading)
{
    g_autoptr(GPtrArray) warnings = view_warnings(reading->view);
    print_warnings(&reading->output, warnings);
}

void reading_print_remark(const struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!reading_is_text(reading))
        return;
    if (follows_table)
        fputc('\n', reading->output.terminal.stream);
    follows_table = false;
    terminal_wrap(&reading->output.terminal, STYLE_FAINT, 0, text);
}

void reading_print_rest(const struct reading *reading, size_t row_count, const char *what)
{
    if (row_count > reading->output.top)
        reading_print_remark(reading, "Showing %s of %s %s; --top 0 shows all.",
                             format_count(reading->output.top).text, format_count(row_count).text,
                             what);
}
