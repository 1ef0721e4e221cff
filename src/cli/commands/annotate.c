#include "base/arch/architecture.h"
#include "cli/annotate/listing.h"
#include "cli/reading/captions.h"
#include "cli/reading/remarks.h"
#include "support/error.h"

enum {
    SOURCE_CONTEXT = 4,
    SAMPLED_CODE_CONTEXT = 6,
};

static const char *subject_module(const struct listing_request *request)
{
    const struct profile *profile = request->reading->profile;
    const struct subject *subject = request->subject;
    const char *module =
        subject->functions
            ? profile_module_name(profile, profile->functions[subject->function].module)
            : NULL;
    return module ? module : "the program";
}

static void print_code(struct listing_request *request, const struct code_annotation *code)
{
    const struct reading *reading = request->reading;
    /* Counts show for certain where code did not run; samples only hint at it. */
    if (request->context == UINT64_MAX)
        request->context = reading->view->measure.is_sampled ? SAMPLED_CODE_CONTEXT : 0;
    reading_print_heading(reading);
    print_code_listing(request, code);
    if (reading_is_text(reading) && (reading->view->measure.is_sampled || code->is_partial))
        putchar('\n');
    if (reading->view->measure.is_sampled)
        reading_print_remark(reading, "A sample often lands just after the slow instruction.");
    if (code->is_partial)
        reading_print_remark(reading, "Some of its code is neither saved nor on this machine.");
}

static const char *foreign_architecture(const struct listing_request *request)
{
    const struct profile *profile = request->reading->profile;
    const struct subject *subject = request->subject;
    uint32_t module = subject->functions ? profile->functions[subject->function].module : NO_ID;
    return module == NO_ID ? NULL : profile->modules[module].foreign_architecture;
}

static bool show_code(struct listing_request *request, const char *name, GError **error)
{
    OWNED(code_annotation) *code = annotate_code(request->reading->view, request->subject);
    const char *foreign = code->row_count == 0 ? foreign_architecture(request) : NULL;
    if (foreign)
        return fail(error,
                    "'%s' ran on %s, and this sonde decodes only " ARCHITECTURE_NAME " code.\n"
                    "Leave out --asm, or read the profile with sonde on %s.",
                    name, foreign, foreign);
    if (code->row_count == 0)
        return fail(error,
                    "the machine code of '%s' is not at hand.\nIt needs a profile with addresses, "
                    "and unless the profile saved that code, the very build of %s that ran.",
                    name, subject_module(request));
    print_code(request, code);
    return true;
}

static void show_source(struct listing_request *request)
{
    const struct reading *reading = request->reading;
    OWNED(source_annotation) *source = annotate_source(reading->view, request->subject);
    bool has_lines = source->line_count > 0 && source->lines[0].number > 0;
    OWNED(code_annotation) *code = !has_lines && reading_is_text(reading)
                                       ? annotate_code(reading->view, request->subject)
                                       : NULL;
    if (code && code->row_count > 0) {
        print_code(request, code);
    } else {
        if (request->context == UINT64_MAX)
            request->context = SOURCE_CONTEXT;
        reading_print_heading(reading);
        print_source_listing(request, source);
    }
    if (!has_lines && request->subject->functions)
        remark_on_missing_lines(reading, request->subject->function);
}

static bool add_source_directories(struct profile *profile, const struct arguments *arguments,
                                   GError **error)
{
    g_autofree const char **folders = argument_texts(arguments, "source-dir");
    for (const char **folder = folders; *folder; folder++) {
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return fail(error, "%s is not a folder.\nGive --source-dir the top of the source tree.",
                        *folder);
        profile_add_source_directory(profile, *folder);
    }
    return true;
}

static bool has_estimated_lines(const struct view *view, const struct subject *subject)
{
    const struct profile *profile = view->profile;
    for (uint32_t id = 0; view->is_function_split && id < profile->location_count; id++) {
        if (subject_has(subject, &profile->locations[id]) &&
            view_estimates_lines(view, profile_real_function(profile, id)))
            return true;
    }
    return false;
}

static int run_annotate(const struct arguments *arguments, GError **error)
{
    if (!check_subject_operand(arguments, "a function or a source file", error))
        return arguments->operand_count ? STATUS_ERROR : STATUS_USAGE;
    __attribute__((cleanup(subject_deinit))) struct subject subject = {0};
    struct listing_request request = {.subject = &subject, .context = UINT64_MAX};
    if (!argument_number(arguments, "context", 0, UINT32_MAX, &request.context, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 1, error);
    bool wants_code = argument_given(arguments, "asm");
    if (!reading || !add_source_directories(reading->profile, arguments, error) ||
        !subject_find(&subject, reading->profile, arguments->operands[0], error) ||
        (wants_code && !reading_keep_inlining(reading, error)) ||
        !reading_shows_any(reading, subject.functions, arguments->operands[0], error))
        return STATUS_ERROR;
    request.reading = reading;
    if (!argument_given(arguments, "top"))
        reading->output.top = UINT32_MAX;
    if (!wants_code)
        show_source(&request);
    else if (!show_code(&request, arguments->operands[0], error))
        return STATUS_ERROR;
    if (has_estimated_lines(reading->view, &subject))
        reading_print_remark(
            reading, "These costs are estimates: the selection keeps only some calls of this code, "
                     "whose cost is divided among its lines as in the whole run.");
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option annotate_options[] = {
    {.name = "asm", .letter = 'a', .help = "Show machine code, with its jumps, instead of source."},
    {.name = "context",
     .letter = 'C',
     .value = "N",
     .help = "In text, show N lines without cost around each line with cost."},
    {.name = "source-dir",
     .value = "DIR",
     .help = "Look below DIR for sources that the profile has not saved. May be repeated."},
    {0},
};

static const struct command_example annotate_examples[] = {
    {"sonde annotate physics::step", "The lines of a function, and of its OpenMP regions."},
    {"sonde annotate model.f90 --top 5", "The five costliest lines of a file, in their context."},
    {"sonde annotate --asm dgemm_kernel",
     "Its instructions; with counts if recorded with --exact."},
    {0},
};

const struct command annotate_command = {
    .name = "annotate",
    .operands = "FUNCTION|FILE [PROFILE...]",
    .summary = "Show source or machine code with its costs",
    .description = "Shows each line's own cost, and below it the cost of each call that it makes. "
                   "An exact profile adds how often each line, instruction and jump was executed. "
                   "FUNCTION is a full name, a raw symbol or an unambiguous part of a name; FILE "
                   "is a path or its end.",
    .options = {annotate_options, selection_options, output_options},
    .examples = annotate_examples,
    .can_skip_estimate = true,
    .run = run_annotate,
};
