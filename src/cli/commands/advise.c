#include <math.h>

#include "cli/advice/findings.h"
#include "cli/reading/captions.h"
#include "cli/reading/joined.h"
#include "support/error.h"

enum {
    DEFAULT_TEXT_FINDINGS = 10
};

static void print_data(const struct reading *reading, const struct advice *advice)
{
    static const char *const keys[] = {"kind",  "function", "file",       "line",     "cost",
                                       "share", "text",     "title",      "evidence", "remedy",
                                       "cause", "group",    "gain_least", "gain_most"};
    OWNED(table) *table = table_create(&reading->output);
    table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
    for (uint32_t index = 0; index < MIN(advice->finding_count, reading->output.top); index++) {
        const struct finding *finding = &advice->findings[index];
        g_autofree char *text =
            g_strdup_printf("%s. %s %s", finding->title, finding->evidence, finding->remedy);
        table_add_text(table, finding->kind);
        table_add_function(table, reading->profile, finding->function);
        table_add_text(table, profile_file_path(reading->profile, finding->file));
        table_add_number(table, finding->line, 0);
        table_add_cost(table, reading->view, finding->cost, NULL);
        table_add_share(table, finding->share);
        table_add_text(table, text);
        table_add_text(table, finding->title);
        table_add_text(table, finding->evidence);
        table_add_text(table, finding->remedy);
        table_add_text(table, finding->cause);
        table_add_count(table, finding->group + 1);
        table_add_share(table, finding->cost.amount ? finding->gain.least : NAN);
        table_add_share(table, finding->cost.amount ? finding->gain.most : NAN);
    }
    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "next_step", json_text(advice->next_step));
    table_print(table, head);
}

static void print_text(const struct reading *reading, const struct advice *advice,
                       bool has_roofline)
{
    reading_print_heading(reading);
    const struct terminal *terminal = &reading->output.terminal;
    for (uint32_t index = 0; index < MIN(advice->group_count, reading->output.top); index++) {
        print_finding_group(terminal, reading->view, advice, index, reading->output.top);
        putchar('\n');
    }
    if (advice->finding_count == 0) {
        g_autofree char *text =
            g_strconcat("No rule found anything to change.", advice->next_step ? " " : NULL,
                        advice->next_step, NULL);
        terminal_wrap(terminal, STYLE_PLAIN, 0, text);
        putchar('\n');
    }
    reading_print_rest(reading, advice->group_count, "causes");
    if (advice->finding_count > 0)
        reading_print_remark(reading, "Gains are estimates, as shares of %s.",
                             reading->view->measure.is_time ? "the elapsed time"
                                                            : reading->view->measure.name);
    if (reading->view->measure.is_sampled && !has_roofline)
        reading_print_remark(reading, "To find loops that wait for memory, add --with and a "
                                      "profile of sonde record --roofline.");
    else if (!reading->view->measure.is_sampled)
        reading_print_remark(reading,
                             "For advice on waiting, threads and ranks: sonde record PROGRAM");
}

static int run_advise(const struct arguments *arguments, GError **error)
{
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading || !reading_keep_inlining(reading, error))
        return STATUS_ERROR;
    if (reading->view->measure.is_rate)
        return fail_usage(error,
                          "advice is ranked by an amount, and %s is a rate.\nLeave out --metric.",
                          reading->view->measure.name);
    const char *partner_path = argument_text(arguments, "with");
    OWNED(reading) *partner =
        partner_path ? reading_join(reading, arguments, partner_path, error) : NULL;
    OWNED(roofline) *roofline = partner ? roofline_of_readings(reading, partner, error) : NULL;
    if (partner_path && !roofline)
        return STATUS_ERROR;
    OWNED(advice) *advice = advice_create(reading->view, roofline);
    if (reading_is_text(reading) && !argument_given(arguments, "top"))
        reading->output.top = DEFAULT_TEXT_FINDINGS;
    if (reading_is_text(reading))
        print_text(reading, advice, roofline);
    else
        print_data(reading, advice);
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option advise_options[] = {
    {.name = "with",
     .value = "OTHER",
     .help = "Also find the loops that wait for memory. One of the profiles is sampled, and the "
             "other is of record --roofline."},
    {0},
};

static const struct command_example advise_examples[] = {
    {"sonde advise", "What to change, from the newest profile here."},
    {"sonde advise --focus physics::step", "Only what runs below one function."},
    {0},
};

const struct command advise_command = {
    .name = "advise",
    .operands = "[PROFILE...]",
    .summary = "Say what to change",
    .description =
        "Lists known causes of slowness that the profile has evidence for, by the gain to "
        "expect. Each has its places, the evidence and a remedy.",
    .options = {advise_options, selection_options, output_options},
    .examples = advise_examples,
    .reads_waits = true,
    .run = run_advise,
};
