#include <math.h>

#include "analysis/measure/burst_error.h"
#include "analysis/view/quality.h"
#include "cli/diff/diff_table.h"
#include "cli/diff/heading.h"
#include "cli/reading/captions.h"
#include "profile/caches.h"
#include "support/error.h"

enum {
    STATUS_GREW = 3
};

/* Each names its profile, since the same may be said of both. */
static GPtrArray *gather_warnings(const struct diff *diff)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    const struct view *views[] = {diff->before, diff->after};
    for (int side = 0; side < 2; side++) {
        g_autoptr(GPtrArray) warnings = view_warnings(views[side]);
        for (unsigned index = 0; index < warnings->len; index++) {
            g_ptr_array_add(all, g_strdup_printf("%s: %s", side ? "After" : "Before",
                                                 (char *)warnings->pdata[index]));
        }
    }
    return all;
}

static json_t *json_elapsed(const struct view *view)
{
    uint64_t elapsed = comparable_elapsed(view);
    return elapsed ? json_number((double)elapsed / 1e9) : json_null();
}

static json_t *json_head(const struct diff *diff, const GPtrArray *warnings)
{
    const struct measure *measure = &diff->after->measure;
    json_t *head =
        json_pack("{so so so so so so so so so}", "metric", json_text(measure->name), "unit",
                  json_text(measure->unit), "total", json_cost(measure, diff->after->total),
                  "total_before", json_cost(measure, diff->before->total), "total_after",
                  json_cost(measure, diff->after->total), "significant",
                  json_verdict(diff->total_verdict), "elapsed_before", json_elapsed(diff->before),
                  "elapsed_after", json_elapsed(diff->after), "warnings", json_texts(warnings));
    add_window(head, diff->after->profile);
    return head;
}

static void print_diff(const struct reading *before, const struct reading *after,
                       const struct diff *diff)
{
    OWNED(table) *table = table_create(&after->output);
    uint32_t row_count = fill_diff_table(table, diff);
    bool is_by_function = diff->afters->keys.count == 1 && diff->afters->values[KEY_FUNCTION];
    g_autoptr(GPtrArray) warnings = gather_warnings(diff);
    if (reading_is_text(after))
        print_diff_heading(before, after, diff);
    if (row_count > 0 || !reading_is_text(after))
        table_print(table, json_head(diff, warnings));
    if (row_count > 0)
        reading_end_table();
    if (row_count == 0)
        reading_print_remark(after, is_by_function ? "No function changed." : "No row changed.");
    reading_print_rest(after, row_count,
                       is_by_function ? "functions that differ" : "rows that differ");
    if (row_count > 0 && diff->after->measure.is_time) {
        reading_print_remark(
            after,
            "* marks a change that exceeds the noise: that of sampling, and %g%% "
            "for the speed of the machine. On a steady one, lower that with --noise.",
            100 * diff->run_drift);
    } else if (row_count > 0 && is_from_bursts(&diff->after->measure)) {
        reading_print_remark(after, "* marks a change that exceeds the errors of the bursts.");
    }
    print_warnings(&after->output, warnings);
}

static int check_growth(const struct diff *diff, double allowed_percent)
{
    double before = measure_value(&diff->before->measure, diff->before->total);
    double after = measure_value(&diff->after->measure, diff->after->total);
    if (isnan(allowed_percent) || !(100 * (after - before) > allowed_percent * before))
        return STATUS_SUCCESS;
    g_autofree char *change =
        describe_change(&diff->after->measure, diff->before->total, diff->after->total);
    g_autofree char *metric = printable(diff->after->measure.name);
    fflush(stdout);
    fprintf(stderr, "sonde: the total %s grew by more than %g%%: %s\n", metric, allowed_percent,
            change);
    return STATUS_GREW;
}

static int run_diff(const struct arguments *arguments, GError **error)
{
    double allowed_percent = NAN, noise_percent = 100 * USUAL_RUN_DRIFT;
    if (arguments->operand_count != 2)
        return fail_usage(error, "diff compares two profiles: sonde diff BEFORE AFTER\nFor a run "
                                 "with many Callgrind files, name the folder that holds them.");
    struct key_list keys;
    if (!key_list_parse(&keys, argument_text(arguments, "by") ?: "function", error) ||
        !argument_percent(arguments, "fail-over", &allowed_percent, error) ||
        !argument_percent(arguments, "noise", &noise_percent, error))
        return STATUS_USAGE;
    const char *const *paths = (const char *const *)arguments->operands;
    OWNED(reading) *before = reading_load(arguments, &paths[0], 1, error);
    OWNED(reading) *after = before ? reading_load(arguments, &paths[1], 1, error) : NULL;
    if (!after)
        return STATUS_ERROR;
    warn_of_changed_caches(before->profile, after->profile);
    const char *metric = argument_text(arguments, "metric");
    bool by_variable = key_list_has(&keys, KEY_VARIABLE);
    if (!metric && !by_variable &&
        !(metric = diff_default_metric(before->profile, after->profile, error)))
        return STATUS_ERROR;

    struct reading *sides[] = {before, after};
    for (int side = 0; side < 2; side++) {
        if (!reading_select(sides[side], arguments, metric, error)) {
            g_prefix_error(error, "%s: ", paths[side]);
            return STATUS_ERROR;
        }
    }
    OWNED(diff) *diff =
        diff_create(reading_rows(before), reading_rows(after), &keys, noise_percent / 100);
    print_diff(before, after, diff);
    return check_growth(diff, allowed_percent);
}

static const struct command_option diff_options[] = {
    {.name = "by",
     .letter = 'b',
     .value = "KEY,...",
     .help = "Compare by function (the default), line, phase, or any other key of report."},
    {.name = "fail-over",
     .value = "PERCENT",
     .help = "Exit with status 3 if the total grew by more than this."},
    {.name = "noise",
     .value = "PERCENT",
     .help = "How far two sampled runs of one build can differ on this machine; 20 by default."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde diff old.sonde new.sonde", "What became faster or slower."},
    {"sonde diff old.sonde new.sonde --by line", "Which lines did, even if an edit moved them."},
    {"sonde diff old.sonde new.sonde --noise 2", "Small changes too, on a node of your own."},
    {"sonde diff main.sonde branch.sonde --fail-over 2", "A gate for CI; best with --exact."},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Show what changed between two profiles",
    .description = "Compares two profiles that have a metric in common, function by function. "
                   "Functions are matched by name, so the program may have been rebuilt or moved. "
                   "In sampled profiles, changes that exceed the noise are marked.",
    .options = {diff_options, selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .can_skip_estimate = true,
    .omits_helpers = true,
    .run = run_diff,
};
