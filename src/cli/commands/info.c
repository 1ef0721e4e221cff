#include <math.h>
#include <string.h>

#include "analysis/measure/burst_error.h"
#include "analysis/memory/sizes.h"
#include "analysis/view/quality.h"
#include "analysis/view/time_split.h"
#include "cli/reading/captions.h"
#include "cli/reading/own_code_list.h"
#include "cli/reading/reading.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_memory.h"

enum {
    LABEL_WIDTH = 11
};

static json_t *json_if(bool is_known, json_t *value)
{
    if (is_known)
        return value;
    json_decref(value);
    return json_null();
}

/* Several only if runs on different machines are read together. NULL if unknown. */
static char *list_architectures(const struct profile *profile)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t id = 0; id < profile->process_count; id++) {
        const char *name = profile->processes[id].architecture;
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    g_ptr_array_add(names, NULL);
    return names->pdata[0] ? g_strjoinv(", ", (char **)names->pdata) : NULL;
}

static json_t *create_head(const struct reading *reading, const struct run_facts *facts)
{
    const struct profile *profile = reading->profile;
    bool is_sampled = reading->view->measure.is_sampled;
    g_autoptr(GPtrArray) names = measure_names(profile);
    json_t *notes = json_array();
    for (uint32_t id = 0; id < profile->note_count; id++)
        json_array_append_new(notes, json_text(profile->notes[id].text));

    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "engine", json_text(profile->engine));
    g_autofree char *architectures = list_architectures(profile);
    json_object_set_new(head, "architecture", json_text(architectures));
    json_object_set_new(head, "command", json_text(profile->command));
    json_object_set_new(head, "finished", json_boolean(facts->is_finished));
    json_object_set_new(head, "elapsed",
                        json_number(facts->elapsed ? (double)facts->elapsed / 1e9 : NAN));
    json_object_set_new(head, "ranks", json_if(facts->ranks > 0, json_count(facts->ranks)));
    json_object_set_new(head, "threads", json_count(facts->threads));
    json_object_set_new(head, "samples", json_if(is_sampled, json_count(facts->samples)));
    json_object_set_new(head, "complete_stacks",
                        json_if(is_sampled, json_count(facts->complete_stacks)));
    json_object_set_new(head, "lost_samples", json_if(is_sampled, json_count(facts->lost_samples)));
    json_object_set_new(head, "metrics", json_texts(names));
    json_object_set_new(head, "notes", notes);
    json_object_set_new(head, "own_code", own_code_json(profile));
    return head;
}

G_GNUC_PRINTF(3, 4)
static void print_fact(const struct reading *reading, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_wrap_labelled(&reading->output.terminal, LABEL_WIDTH, label, text);
}

static struct cost kept_total(const struct reading *reading, const struct measure *measure)
{
    struct selection selection = reading->selection;
    selection.metric = measure->name;
    OWNED(view) *view = selection.focus ? view_create(reading->profile, &selection, NULL) : NULL;
    return view ? view->total : view_measure_total(reading->view, measure);
}

static void print_metrics(const struct reading *reading)
{
    const struct profile *profile = reading->profile;
    g_autoptr(GPtrArray) names = measure_names(profile);
    for (unsigned index = 0; index < names->len; index++) {
        struct measure measure;
        if (!measure_find(&measure, profile, names->pdata[index], NULL))
            continue;
        struct cost total = kept_total(reading, &measure);
        const char *description = metric_description(measure.name);
        struct number_text amount = measure.is_time || measure.is_rate || measure.is_bytes
                                        ? format_cost(&measure, total)
                                        : format_count(total.amount);
        print_fact(reading, index == 0 ? "Metrics" : "", "%-11s %*s%s%s  %s", measure.name,
                   (int)(14 - MIN(14, text_width(amount.text))), "", amount.text,
                   format_burst_error(&measure, total).text,
                   description ? description : measure.unit);
    }
}

static void print_facts(const struct reading *reading, const struct run_facts *facts)
{
    const struct profile *profile = reading->profile;
    for (uint32_t index = 0; index < MIN(profile->path_count, 4); index++)
        print_fact(reading, index == 0 ? "Profile" : "", "%s",
                   index < 3 ? profile->paths[index] : "…");
    if (profile->command)
        print_fact(reading, "Command", "%s", profile->command);
    if (profile->directory)
        print_fact(reading, "Folder", "%s", profile->directory);
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_local((gint64)(profile->start / 1000000000));
    g_autofree char *date = profile->start && start ? g_date_time_format(start, "%F %T %z") : NULL;
    if (date)
        print_fact(reading, "Started", "%s", date);
    print_fact(reading, "Engine", "%s", profile->engine);
    g_autofree char *architectures = list_architectures(profile);
    if (architectures)
        print_fact(reading, "Processor", "%s", architectures);
    if (facts->elapsed)
        print_fact(reading, "Elapsed", "%s%s", format_nanoseconds(facts->elapsed).text,
                   facts->is_finished ? "" : ", not finished");
    g_autofree char *kept = describe_kept_part(profile);
    if (kept)
        print_fact(reading, "", "%s", kept);
    if (facts->ranks > 0)
        print_fact(reading, "Ranks", "%u of %u", facts->ranks, profile->world_size);
    print_fact(reading, "Threads", "%u in %u process%s", facts->threads, facts->processes,
               facts->processes == 1 ? "" : "es");
    if (facts->samples > 0 && !reading->view->measure.is_sampled) {
        print_fact(reading, "Samples", "%s", format_count(facts->samples).text);
    } else if (facts->samples > 0) {
        print_fact(reading, "Samples", "%s, %s with complete stacks, %s lost",
                   format_count(facts->samples).text,
                   format_share((double)facts->complete_stacks / (double)facts->samples).text,
                   format_count(facts->lost_samples).text);
    }
    if (reading->focus_name)
        print_fact(reading, "Focus", "%s. The metrics, time and costs below are within it.",
                   reading->focus_name);
    print_metrics(reading);
    struct time_split split = split_time(reading->view);
    g_autofree char *uses = describe_time_split(&split);
    if (uses)
        print_fact(reading, "Time", "%s", uses);
    g_autofree char *own_code = describe_own_code(profile);
    print_fact(reading, "Own code", "%s", own_code);
    /* The first warnings come below the table, as with every command. */
    for (uint32_t id = 0, warnings = 0, shown = 0; id < profile->note_count; id++) {
        if (!profile->notes[id].is_warning || warnings++ >= WARNINGS_SHOWN)
            print_fact(reading, shown++ == 0 ? "Notes" : "", "%s", profile->notes[id].text);
    }
    putchar('\n');
}

struct process_sum {
    struct cost cost;
    uint32_t threads;
    bool is_selected;
};

static struct process_sum *sum_processes(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct process_sum *sums = g_new0(struct process_sum, profile->process_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        struct process_sum *sum = &sums[profile->threads[id].process];
        sum->threads = MAX(sum->threads, profile->threads[id].number + 1);
        sum->is_selected |= view->threads[id];
    }
    const struct costs *costs = view->costs;
    for (size_t row = 0; row < costs->count; row++) {
        if (view->threads[costs->threads[row]])
            cost_add(&sums[profile->threads[costs->threads[row]].process].cost,
                     view_row_cost(view, row));
    }
    costs = profile_summary(profile) ? &profile_summary(profile)->totals : NULL;
    for (size_t row = 0; costs && row < costs->count; row++) {
        if (view->threads[costs->threads[row]])
            cost_add(&sums[profile->threads[costs->threads[row]].process].cost,
                     measure_row(&view->measure, costs, row));
    }
    return sums;
}

static double known_seconds(uint64_t nanoseconds, bool is_known)
{
    return is_known ? (double)nanoseconds / 1e9 : NAN;
}

/* Unknown in an old profile, and in a part of the run. */
static void add_footprint(struct table *table, const struct footprint *footprint)
{
    table_add_known_bytes(table, footprint ? footprint->peak_resident : 0, footprint);
    table_add_known_bytes(table, footprint ? footprint->bytes_read : 0, footprint);
    table_add_known_bytes(table, footprint ? footprint->bytes_written : 0, footprint);
}

static void add_process(struct table *table, const struct view *view, const struct process *process,
                        const struct process_sum *sum, bool shows_job)
{
    bool knows_usage = process->user_time + process->system_time > 0;
    g_autofree char *ending = describe_ending(process);
    table_add_number(table, shows_job ? process->job : 0, 0);
    table_add_number(table, process->job ? process->job_rank : process->rank, NO_ID);
    table_add_text(table, process->host);
    table_add_number(table, process->pid, 0);
    table_add_number(table, process->parent_pid, 0);
    table_add_number(table, sum->threads, 0);
    table_add_seconds(table, known_seconds(process->elapsed, process->elapsed > 0));
    table_add_seconds(table, known_seconds(process->user_time, knows_usage));
    table_add_seconds(table, known_seconds(process->system_time, knows_usage));
    table_add_cost(table, view, sum->cost, NULL)->style = STYLE_PLAIN;
    table_add_number(table, view->measure.is_sampled ? process->samples : UINT64_MAX, UINT64_MAX);
    table_add_flag(table, process->ending == ENDING_EXIT || process->ending == ENDING_EXEC);
    table_add_number(table, process->ending == ENDING_EXIT ? process->ending_code : NO_ID, NO_ID);
    table_add_number(table, process->ending == ENDING_SIGNAL ? process->ending_code : NO_ID, NO_ID);
    table_add_cell(table, NULL, process->start ? ending : NULL);
    table_add_text(table, process->executable);
    table_add_text(table, process->command);
    table_add_number(table, process->job, 0);
    add_footprint(table, process_footprint(view->profile, process - view->profile->processes));
}

static int run_info(const struct arguments *arguments, GError **error)
{
    static const struct column columns[] = {
        {NULL, "Job", COLUMN_NUMBER, 1},
        {"rank", "Rank", COLUMN_NUMBER, 1},
        {"host", "Host", COLUMN_TEXT, 5},
        {"pid", "Process", COLUMN_NUMBER, 1},
        {.key = "parent_pid"},
        {"threads", "Threads", COLUMN_NUMBER, 3},
        {"elapsed", "Elapsed", COLUMN_NUMBER, 1},
        {"user_time", "User", COLUMN_NUMBER, 6},
        {"system_time", "Kernel", COLUMN_NUMBER, 4},
        {"total", "Cost", COLUMN_NUMBER, 0},
        {.key = "samples"},
        {.key = "finished"},
        {.key = "exit_status"},
        {.key = "signal"},
        {NULL, "End", COLUMN_LABEL, 2},
        {.key = "executable"},
        {"command", "Command", COLUMN_TEXT, 0},
        {.key = "job"},
        {"peak_resident", "Peak size", COLUMN_NUMBER, 2},
        {"bytes_read", "Read", COLUMN_NUMBER, 7},
        {"bytes_written", "Written", COLUMN_NUMBER, 7},
    };
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading)
        return STATUS_ERROR;
    const struct profile *profile = reading->profile;
    struct run_facts facts = gather_run_facts(profile);
    OWNED(table) *table = table_create(&reading->output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    g_autofree struct process_sum *sums = sum_processes(reading->view);
    bool has_later_job = false;
    for (uint32_t id = 0; id < profile->process_count; id++)
        has_later_job |= profile->processes[id].job > 1;
    size_t row_count = 0;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        if (process_role(profile, id) != ROLE_POOL &&
            (sums[id].is_selected || sums[id].threads == 0) && row_count++ < reading->output.top)
            add_process(table, reading->view, &profile->processes[id], &sums[id], has_later_job);
    }
    OWNED(sizes) *sizes = sizes_create(reading->view);
    if (sizes->bytes_warning)
        profile_add_note(reading->profile, true, "%s", sizes->bytes_warning);
    if (reading_is_text(reading))
        print_facts(reading, &facts);
    table_print(table, create_head(reading, &facts));
    reading_print_rest(reading, row_count, "processes");
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_example examples[] = {
    {"sonde info", "What the newest profile here holds."},
    {"sonde info run.sonde --format json",
     "The same for a script: did it finish, and with how many samples?"},
    {0},
};

const struct command info_command = {
    .name = "info",
    .operands = "[PROFILE...]",
    .summary = "Describe a profile and its processes",
    .description = "Shows what ran, where and for how long, whether it finished, which metrics the "
                   "profile has, and one row per process.",
    .options = {selection_options, output_options},
    .examples = examples,
    .can_skip_estimate = true,
    .run = run_info,
};
