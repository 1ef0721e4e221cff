#include "analysis/view/own_frames.h"
#include "cli/reading/captions.h"
#include "cli/reading/page.h"
#include "cli/scale/tables.h"
#include "support/error.h"

static void print_scaling(const struct reading *reading, const struct scaling *scaling)
{
    const struct output *output = &reading->output;
    if (reading_is_text(reading)) {
        g_autofree char *overview = describe_scaling(scaling);
        terminal_wrap(&output->terminal, STYLE_BOLD, 0, overview);
        putchar('\n');
        print_scaled_runs(output, scaling);
        putchar('\n');
    }
    print_scaled_functions(output, scaling);
    reading_end_table();
    reading_print_remark(
        reading, "Loss is the time over what perfect scaling from the first run would take. "
                 "A function's time includes the libraries that it calls, and its waits.");
    print_warnings(output, scaling->warnings);
}

static struct reading *open_run(const struct arguments *arguments, const char *path, GError **error)
{
    OWNED(reading) *reading = reading_load(arguments, &path, 1, error);
    if (!reading || !check_has_more_than_stacks(reading->profile, "waiting", error))
        return NULL;
    if (!profile_is_sampled(reading->profile)) {
        (void)fail(
            error,
            "%s has no elapsed times to compare.\nRecord each run with a plain sonde record.",
            path);
        return NULL;
    }
    outside_own_code(reading->profile);
    if (!reading_select(reading, arguments, NULL, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&reading);
}

/* It is the largest run's. */
static bool save_scaling_page(const GPtrArray *readings, const struct scaling *scaling,
                              const char *path, GError **error)
{
    const struct reading *largest = readings->pdata[0];
    for (unsigned index = 0; index < readings->len; index++) {
        const struct reading *reading = readings->pdata[index];
        if (!reading_spares(reading, path, error))
            return false;
        largest = reading->view == scaling_last(scaling)->view ? reading : largest;
    }
    g_autofree char *filter = describe_filter(largest->arguments);
    struct page_options options = {.scaling = scaling,
                                   .filter = filter,
                                   .opens_with_own_code = asks_for_own_code(largest->arguments),
                                   .without_source =
                                       argument_given(largest->arguments, "no-source")};
    return save_page(largest, options, path, true, error);
}

static int run_scale(const struct arguments *arguments, GError **error)
{
    uint32_t count = arguments->operand_count;
    const char *page = argument_text(arguments, "html");
    if (count < 2)
        return fail_usage(error, "scale needs two profiles or more, of runs with different numbers "
                                 "of ranks or threads.\n"
                                 "For example: sonde scale run1.sonde run2.sonde run4.sonde");
    if (!refuse_filters(
            arguments, "rank thread part from to metric",
            "Scaling compares the elapsed times of whole runs, of a --phase or of a --focus.",
            error) ||
        (page && !check_page_path(page, error)))
        return STATUS_ERROR;
    g_autoptr(GPtrArray) readings = g_ptr_array_new_with_free_func((GDestroyNotify)reading_destroy);
    g_autofree const struct view **views = g_new(const struct view *, count);
    for (uint32_t index = 0; index < count; index++) {
        struct reading *reading = open_run(arguments, arguments->operands[index], error);
        if (!reading)
            return STATUS_ERROR;
        g_ptr_array_add(readings, reading);
        views[index] = reading->view;
    }
    OWNED(scaling) *scaling = scaling_create(views, count, argument_given(arguments, "weak"));
    print_scaling(readings->pdata[0], scaling);
    return !page || save_scaling_page(readings, scaling, page, error) ? STATUS_SUCCESS
                                                                      : STATUS_ERROR;
}

static const struct command_option scale_options[] = {
    {.name = "weak",
     .help = "The problem grew with the processors, so the time should stay the same."},
    {.name = "html",
     .value = "FILE",
     .help = "Also write the largest run's page, with plots of the scaling."},
    {.name = "no-source", .help = "Leave the text of source files out of that page."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde scale run1.sonde run2.sonde run4.sonde", "Why more processors do not help enough."},
    {"sonde scale --weak run*.sonde --html scaling.html", "For a problem that grows, with plots."},
    {"sonde scale run*.sonde --phase step", "The time loop alone."},
    {0},
};

const struct command scale_command = {
    .name = "scale",
    .operands = "PROFILE PROFILE...",
    .summary = "Show how runs scale, and where they lose time",
    .description = "Compares sampled runs of one program on different numbers of ranks or threads. "
                   "It gives speed-up and efficiency, divides the loss by cause, and lists the "
                   "functions of yours that lose most.",
    .options = {scale_options, selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .reads_waits = true,
    .reads_timeline = true,
    .run = run_scale,
};
