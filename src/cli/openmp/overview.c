/* The run as a whole: serial time and threads at work. */
#include <math.h>
#include <string.h>

#include "cli/openmp/tables.h"
#include "support/short_names.h"

enum {
    HISTOGRAM_ROWS = 8, /* Besides those for no thread and for one. */
    SERIAL_ROWS = 5,
};

static double share_of_run(const struct openmp_analysis *analysis, uint64_t time)
{
    return analysis->elapsed ? MIN((double)time / (double)analysis->elapsed, 1) : 0;
}

char *describe_openmp(const struct openmp_analysis *analysis)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s elapsed, %s of it serial (%s)",
                    format_nanoseconds(analysis->elapsed).text,
                    format_nanoseconds(analysis->serial).text,
                    format_share(share_of_run(analysis, analysis->serial)).text);
    if (analysis->serial_in_mpi > 0)
        g_string_append_printf(text, ", with %s in MPI",
                               format_nanoseconds(analysis->serial_in_mpi).text);
    if (analysis->threads == 1)
        g_string_append(text, ". Every region ran on one thread; see OMP_NUM_THREADS.");
    else if (isnan(analysis->efficiency))
        g_string_append_c(text, '.');
    else
        g_string_append_printf(text, ". The %u threads worked for %s of %s.", analysis->threads,
                               format_share(analysis->efficiency).text,
                               analysis->serial_in_mpi ? "the time outside MPI" : "their time");
    return g_string_free(text, false);
}

static void add_time_columns(struct table *table, const char *heading)
{
    table_add_column(table, (struct column){NULL, heading, COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 1});
}

static struct cell *add_time(struct table *table, const struct openmp_analysis *analysis,
                             uint64_t time)
{
    table_add_seconds(table, (double)time / 1e9);
    table_add_share(table, share_of_run(analysis, time));
    return table_add_bar(table, share_of_run(analysis, time));
}

void print_utilisation(const struct output *output, const struct openmp_analysis *analysis)
{
    OWNED(table) *table = table_create(output);
    add_time_columns(table, "Time");
    table_add_column(table, (struct column){NULL, "Threads at work", COLUMN_LABEL, 0});
    uint32_t step = (analysis->threads + HISTOGRAM_ROWS - 1) / HISTOGRAM_ROWS;
    for (uint32_t first = 0, last; first <= analysis->threads; first = last + 1) {
        last = first < 2 ? first : MIN((first + step - 1) / step * step, analysis->threads);
        uint64_t time = 0;
        for (uint32_t working = first; working <= last; working++)
            time += analysis->utilisation[working];
        add_time(table, analysis, time)->style = last == analysis->threads      ? STYLE_GOOD
                                                 : 2 * last > analysis->threads ? STYLE_WARM
                                                                                : STYLE_HOT;
        g_autofree char *label =
            first == last ? g_strdup_printf("%u", first) : g_strdup_printf("%u to %u", first, last);
        table_add_cell(table, NULL, label);
    }
    table_print(table, NULL);
}

void print_serial_functions(const struct reading *reading, const struct openmp_analysis *analysis)
{
    OWNED(table) *table = table_create(&reading->output);
    add_time_columns(table, "Serial");
    table_add_column(table, (struct column){NULL, "Function", COLUMN_FUNCTION, 0});
    table_add_source_columns(table, "Source", 2);
    uint64_t limit = MIN(reading->output.top, SERIAL_ROWS);
    for (uint32_t index = 0; index < MIN(analysis->serial_function_count, limit); index++) {
        const struct serial_function *each = &analysis->serial_functions[index];
        const struct function *function = &reading->profile->functions[each->function];
        double share = share_of_run(analysis, each->time);
        if (share < 0.005)
            break;
        add_time(table, analysis, each->time)->style = heat_style(share);
        table_add_function(table, reading->profile, each->function);
        table_add_source(table, reading->profile, function->file, function->line);
    }
    if (table_row_count(table) == 0)
        return;
    table_print(table, NULL);
    putchar('\n');
}

static const char *main_loss(const struct openmp_region *region)
{
    if (region->imbalance >= MAX(region->lock_wait, region->overhead))
        return "imbalance";
    return region->lock_wait >= region->overhead ? "locks" : "the runtime's overhead";
}

bool print_openmp_summary(const struct terminal *terminal, const struct view *view)
{
    OWNED(openmp_analysis) *analysis = openmp_analyse(view);
    if (!analysis || analysis->threads == 1)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%u threads worked for %s of ", analysis->threads,
                    format_share(analysis->efficiency).text);
    /* With MPI the two shares would be of different times, and seem to contradict each other. */
    if (analysis->serial_in_mpi)
        g_string_append(text, "the time outside MPI.");
    else
        g_string_append_printf(text, "their time; %s of the run was serial.",
                               format_share(share_of_run(analysis, analysis->serial)).text);
    const struct openmp_region *worst = analysis->region_count ? &analysis->regions[0] : NULL;
    if (worst && share_of_run(analysis, worst->potential_gain) >= 0.02) {
        g_autofree char *function = bare_function_name(worst->function);
        g_autofree char *source = describe_source(view->profile, worst->file, worst->line);
        g_string_append_printf(text, " The region in %s%s%s loses %s, mostly to %s.", function,
                               source ? " at " : "", source ?: "",
                               format_nanoseconds(worst->potential_gain).text, main_loss(worst));
    }
    terminal_wrap_labelled(terminal, SUMMARY_LABEL_WIDTH, "OpenMP:", text->str);
    return analysis->efficiency < 0.8;
}
