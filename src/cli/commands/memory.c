#include <string.h>

#include "cli/memory/sentences.h"
#include "cli/memory/tables.h"
#include "cli/reading/captions.h"
#include "cli/reading/outside_note.h"
#include "profile/loading/job_summary.h"
#include "support/error.h"

struct listing {
    const char *name;
    const char *rows_are;
    size_t (*fill)(struct table *table, const struct memory_report *report, size_t limit);
};

/* In the order of the choices of --by. */
enum {
    BY_LINE,
    BY_STATIC,
    BY_RANK,
    BY_TIME,
    OVERVIEW, /* In text, the first three. */
    OVERVIEW_ROWS = 5,
};

static const struct listing listings[] = {
    [BY_LINE] = {"line", "lines", fill_line_table},
    [BY_STATIC] = {"static", "static arrays", fill_static_table},
    [BY_RANK] = {"rank", "processes", fill_size_table},
    [BY_TIME] = {"time", "steps", fill_time_table},
};

static json_t *json_if_heap(const struct memory_report *report, uint64_t size)
{
    return report->heap ? json_count(size) : json_null();
}

static json_t *json_static_arrays(const struct static_data *statics)
{
    json_t *arrays = json_array();
    for (uint32_t index = 0; statics && index < statics->large_count; index++) {
        const struct static_variable *each = statics->large[index];
        json_array_append_new(arrays,
                              json_pack("{so so so so so}", "size", json_count(variable_size(each)),
                                        "variable", json_text(each->name), "scope",
                                        json_text(each->scope), "file", json_text(each->file),
                                        "line", each->line ? json_count(each->line) : json_null()));
    }
    return arrays;
}

static json_t *json_head(const struct reading *reading, const struct memory_report *report)
{
    const struct profile *profile = reading->profile;
    const struct heap_analysis *heap = report->heap ?: &(struct heap_analysis){0};
    const struct sizes *sizes = report->sizes;
    uint32_t rank = report->process == NO_ID ? NO_ID : profile->processes[report->process].rank;
    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "peak_heap", json_if_heap(report, heap->total.amounts[HEAP_PEAK]));
    json_object_set_new(head, "peak_error", json_if_heap(report, heap->peak_error));
    json_object_set_new(head, "touched", json_if_heap(report, heap_touched(&heap->total)));
    json_object_set_new(
        head, "peak_time",
        report->heap ? json_number((double)process_heap(profile, heap->process)->peak_time / 1e9)
                     : json_null());
    json_object_set_new(head, "peak_rank", rank == NO_ID ? json_null() : json_count(rank));
    json_object_set_new(head, "peak_resident",
                        sizes->count ? json_count(sizes->rows[0].peak_resident) : json_null());
    json_object_set_new(head, "mean_peak_resident",
                        sizes->count ? json_count(sizes->mean_resident) : json_null());
    for (int amount = HEAP_ALLOCATED; amount < HEAP_METRIC_COUNT; amount++)
        json_object_set_new(head, heap_metric_names[amount],
                            json_if_heap(report, heap->total.amounts[amount]));
    json_object_set_new(head, "static",
                        report->statics ? json_count(report->statics->size) : json_null());
    json_object_set_new(head, "static_arrays", json_static_arrays(report->statics));
    return head;
}

static void print_listing(const struct reading *reading, const struct memory_report *report,
                          unsigned by, size_t limit)
{
    if (by == BY_RANK && report->sizes->bytes_warning)
        profile_add_note(reading->profile, true, "%s", report->sizes->bytes_warning);
    OWNED(table) *table = table_create(&reading->output);
    size_t count = listings[by].fill(table, report, limit);
    table_print(table, json_head(reading, report));
    if (count > limit)
        reading_print_remark(reading, "The first %zu of %s %s. All: --by %s --top 0", limit,
                             format_count(count).text, listings[by].rows_are, listings[by].name);
}

static void print_figure(const struct reading *reading, const char *label, char *text)
{
    enum {
        LABEL_WIDTH = 11
    };
    terminal_wrap_labelled(&reading->output.terminal, LABEL_WIDTH, label, text);
    g_free(text);
}

static void print_figures(const struct reading *reading, const struct memory_report *report)
{
    const struct heap_analysis *heap = report->heap;
    if (report->sizes->count > 0)
        print_figure(reading, "Resident", describe_resident(reading->profile, report->sizes));
    if (report->statics)
        print_figure(reading, "Static", g_strdup(format_bytes(report->statics->size).text));
    if (heap) {
        const uint64_t *total = heap->total.amounts;
        print_figure(reading, "Heap", describe_heap_peak(reading->profile, heap));
        print_figure(reading, "Allocated",
                     g_strdup_printf("%s in %s call%s, %s of them temporary; %s not freed",
                                     format_bytes(total[HEAP_ALLOCATED]).text,
                                     format_count(total[HEAP_ALLOCATIONS]).text,
                                     plural(total[HEAP_ALLOCATIONS]),
                                     format_count(total[HEAP_TEMPORARIES]).text,
                                     format_bytes(total[HEAP_UNFREED]).text));
    }
    putchar('\n');
}

static void print_overview(const struct reading *reading, const struct memory_report *report)
{
    size_t few = MIN(reading->output.top, OVERVIEW_ROWS);
    print_figures(reading, report);
    if (report->heap && report->heap->line_count > 0) {
        print_listing(reading, report, BY_LINE, reading->output.top);
        putchar('\n');
    }
    if (report->statics && report->statics->large_count > 0) {
        print_listing(reading, report, BY_STATIC, few);
        putchar('\n');
    }
    if (report->sizes->count > 1) {
        print_listing(reading, report, BY_RANK, few);
        putchar('\n');
    }
    if (report->heap)
        reading_print_remark(reading,
                             "Peak is what was live when the heap was largest%s. For whole stacks: "
                             "sonde tree --metric peak",
                             report->sizes->count > 1
                                 ? ", in the process with the largest. The heading and the other "
                                   "columns are sums over all processes"
                                 : "");
}

static bool parse_options(unsigned *by, const char **metric, const struct arguments *arguments,
                          GError **error)
{
    *by = OVERVIEW;
    if (!argument_choice(arguments, "by", by, error))
        return false;
    *metric = argument_text(arguments, "metric");
    if (*metric && !is_heap_metric(*metric))
        return fail_usage(error,
                          "--metric takes peak, allocated, allocations, temporaries or unfreed "
                          "here, not '%s'.",
                          *metric);
    return *by == BY_LINE || *by == OVERVIEW ||
           refuse_filters(arguments, "focus thread", "This table is of whole processes.", error);
}

static enum heap_amount amount_named(const char *name)
{
    enum heap_amount amount = HEAP_METRIC_COUNT - 1;
    while (amount > HEAP_PEAK && strcmp(heap_metric_names[amount], name) != 0)
        amount--;
    return amount;
}

static int run_memory(const struct arguments *arguments, GError **error)
{
    unsigned by;
    const char *metric;
    if (!parse_options(&by, &metric, arguments, error) ||
        !refuse_filters(arguments, "phase from to", HEAP_IS_OF_WHOLE_RUN, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_load(arguments, (const char *const *)arguments->operands,
                                           arguments->operand_count, error);
    if (!reading || !check_has_more_than_stacks(reading->profile, "memory", error) ||
        !reading_select(reading, arguments,
                        metric
                            ?: profile_has_heap(reading->profile) ? METRIC_PEAK
                                                                  : NULL,
                        error))
        return STATUS_ERROR;
    OWNED(sizes) *sizes = sizes_create(reading->view);
    OWNED(heap_analysis) *heap = heap_analyse(reading->view);
    /* Resident and static sizes are of whole processes, so these filters leave them out. */
    bool is_part = argument_given(arguments, "focus") || argument_given(arguments, "thread");
    sizes->count = is_part ? 0 : sizes->count;
    OWNED(static_data) *statics =
        heap && !is_part ? static_data_create(reading->profile, heap->process) : NULL;
    struct memory_report report = {reading->view,
                                   sizes,
                                   heap,
                                   statics,
                                   largest_process(sizes, heap),
                                   amount_named(reading->view->measure.name)};

    reading_print_heading(reading);
    if (by == OVERVIEW && reading_is_text(reading))
        print_overview(reading, &report);
    else if (by == BY_TIME && !argument_given(arguments, "top"))
        print_listing(reading, &report, by, TIME_STEPS);
    else
        print_listing(reading, &report, by == OVERVIEW ? BY_LINE : by, reading->output.top);
    const struct job_summary *summary = profile_summary(reading->profile);
    if (outside_note(reading->profile))
        reading_print_remark(reading, "%s", outside_note(reading->profile));
    if (!heap && !(summary && summary->has_skipped_details))
        reading_print_remark(reading,
                             "To see what holds the memory: sonde record --memory PROGRAM");
    if (by == BY_STATIC && statics && statics->large_count == 0)
        reading_print_remark(reading, "No static variable has 100 kB or more.");
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option memory_options[] = {
    {.name = "by",
     .letter = 'b',
     .value = "line|static|rank|time",
     .help = "Show one table: allocating lines (the default for CSV and JSON), large static "
             "arrays, ranks or processes, or the largest one's size over time."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde memory", "What held the memory at the peak."},
    {"sonde memory --metric allocations", "The lines that allocate most often."},
    {"sonde memory --by time --rank 3", "How one rank grew."},
    {"sonde tree --metric peak", "The peak by whole stack."},
    {0},
};

const struct command memory_command = {
    .name = "memory",
    .operands = "[PROFILE...]",
    .summary = "Show what holds the memory",
    .description = "Shows the peak size of each process. After record --memory it also shows, for "
                   "each line of own code, what was live at the peak, allocated in all, freed at "
                   "once and never freed; and the large static arrays. --metric orders the lines.",
    .options = {memory_options, selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .can_skip_estimate = true,
    .run = run_memory,
};
