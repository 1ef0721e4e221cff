#include <string.h>

#include "cli/openmp/tables.h"
#include "cli/reading/captions.h"
#include "cli/reading/outside_note.h"
#include "profile/loading/load_openmp.h"
#include "support/error.h"

static json_t *json_head(const struct reading *reading, const struct openmp_analysis *analysis)
{
    json_t *head = reading_json_head(reading);
    const char *const keys[] = {"elapsed",    "serial",      "threads",
                                "efficiency", "utilisation", "serial_functions"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        json_object_set_new(head, keys[index], json_null());
    if (!analysis)
        return head;

    json_t *utilisation = analysis->utilisation ? json_array() : json_null();
    for (uint32_t working = 0; analysis->utilisation && working <= analysis->threads; working++)
        json_array_append_new(utilisation, json_nanoseconds(analysis->utilisation[working]));
    json_t *functions = json_array();
    for (uint32_t index = 0; index < analysis->serial_function_count; index++) {
        const struct serial_function *each = &analysis->serial_functions[index];
        json_array_append_new(functions,
                              json_pack("{soso}", "function",
                                        json_text(reading->profile->functions[each->function].name),
                                        "time", json_nanoseconds(each->time)));
    }
    json_object_set_new(head, "elapsed", json_nanoseconds(analysis->elapsed));
    json_object_set_new(head, "serial", json_nanoseconds(analysis->serial));
    json_object_set_new(head, "threads", json_count(analysis->threads));
    json_object_set_new(head, "efficiency", json_number(analysis->efficiency));
    json_object_set_new(head, "utilisation", utilisation);
    json_object_set_new(head, "serial_functions", functions);
    return head;
}

static void print_text(const struct reading *reading, const struct openmp_analysis *analysis)
{
    const struct output *output = &reading->output;
    g_autofree char *overview = describe_openmp(analysis);
    terminal_wrap(&output->terminal, STYLE_BOLD, 0, overview);
    putchar('\n');
    if (analysis->utilisation) {
        print_utilisation(output, analysis);
        putchar('\n');
    }
    if (analysis->region_count > 0)
        print_regions(reading, analysis, NULL);
    else
        terminal_wrap(&output->terminal, STYLE_PLAIN, 0,
                      "No region begins in this part of the run.");
    putchar('\n');
    if (!profile_openmp(reading->profile)->lacks_contexts)
        print_notable_barrier_causes(reading, analysis);
    print_serial_functions(reading, analysis);
    reading_print_remark(reading, "Waits are the team's mean, summed over instances. Gain is what "
                                  "the run would save without them and the runtime's overhead.");
    if (analysis->ranks > 1)
        reading_print_remark(reading, "Times are means over %u ranks; see one with --rank.",
                             analysis->ranks);
    if (analysis->omits_processes)
        reading_print_remark(reading, "Processes that are no rank are left out. For their "
                                      "regions, see: sonde report --by process,region");
}

static const char *explain_absence(const struct profile *profile)
{
    if (outside_note(profile))
        return outside_note(profile);
    if (!openmp_ran_untimed(profile))
        return "No OpenMP region ran. If some should have, check that the program was built with "
               "-fopenmp, and that libgomp is not linked statically.";
    if (profile_openmp(profile))
        return "OpenMP regions ran, but were not timed, as the runtime's tool interface (OMPT) was "
               "off for sonde.";
    return "OpenMP regions ran, but were not timed. Link the OpenMP runtime dynamically.";
}

static bool check_is_sampled(const struct view *view, GError **error)
{
    return view->measure.is_sampled ||
           fail(error, "OpenMP regions are timed only in a sampled run, and this profile has "
                       "counts.\nRecord without --exact, or see: sonde report --by region");
}

static int run_openmp(const struct arguments *arguments, GError **error)
{
    unsigned is_by_cause = false;
    if (!argument_choice(arguments, "by", &is_by_cause, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading || !check_has_more_than_stacks(reading->profile, "OpenMP regions", error) ||
        !check_is_sampled(reading->view, error))
        return STATUS_ERROR;
    const struct openmp_data *data = profile_openmp(reading->profile);
    if (data && data->lacks_contexts &&
        !refuse_filters(arguments, "focus mine mine-is",
                        "An older sonde recorded these regions without their callers.", error))
        return STATUS_USAGE;
    if (data && data->lacks_contexts && is_by_cause) {
        (void)fail(error, "This profile does not say which thread came last.\nAn older sonde made "
                          "it: record again.");
        return STATUS_ERROR;
    }
    OWNED(openmp_analysis) *analysis = openmp_analyse(reading->view);
    reading_print_heading(reading);
    if (is_by_cause && (analysis || !reading_is_text(reading)))
        print_barrier_causes(reading, analysis, json_head(reading, analysis));
    else if (!reading_is_text(reading))
        print_regions(reading, analysis ?: &(struct openmp_analysis){0},
                      json_head(reading, analysis));
    else if (analysis)
        print_text(reading, analysis);
    else
        terminal_wrap(&reading->output.terminal, STYLE_PLAIN, 0, explain_absence(reading->profile));
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option openmp_options[] = {
    {.name = "by",
     .letter = 'b',
     .value = "region|cause",
     .help = "List the regions (the default), or the code that kept the last thread from their "
             "barriers."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde openmp", "Serial time, and what each region loses to waiting."},
    {"sonde openmp --by cause", "Which code makes the other threads wait."},
    {"sonde openmp --rank 3", "The same for one rank of a hybrid run."},
    {"sonde report --by region,function", "What ran in each region."},
    {0},
};

const struct command openmp_command = {
    .name = "openmp",
    .operands = "[PROFILE...]",
    .summary = "Show serial time and the waits of OpenMP regions",
    .description = "Shows how much of the run was serial and in which functions, how many threads "
                   "were at work, and what each parallel region loses at its barriers and locks. "
                   "Spinning counts as waiting, and tasks as work.",
    .options = {openmp_options, selection_options, output_options},
    .examples = examples,
    .run = run_openmp,
};
