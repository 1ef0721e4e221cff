#include "cli/reading/captions.h"

#include <string.h>

#include "analysis/breakdown/period_rows.h"
#include "analysis/measure/burst_error.h"
#include "analysis/view/quality.h"
#include "cli/output/table_text.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_periods.h"

json_t *reading_json_head(const struct reading *reading)
{
    const struct view *view = reading->view;
    g_autoptr(GPtrArray) warnings = view_warnings(view);
    json_t *head =
        json_pack("{so so so so}", "metric", json_text(view->measure.name), "unit",
                  json_text(view->measure.unit), "total", json_cost(&view->measure, view->total),
                  "warnings", json_texts(warnings));
    if (is_from_bursts(&view->measure))
        json_object_set_new(head, "total_error",
                            json_number(burst_value_error(&view->measure, view->total)));
    add_window(head, view->profile);
    return head;
}

void add_window(json_t *head, const struct profile *profile)
{
    if (!profile_has_window(profile))
        return;
    json_object_set_new(head, "from", json_real((double)profile->cut.from / 1e9));
    json_object_set_new(head, "to", json_real((double)profile_window_end(profile) / 1e9));
}

char *describe_kept_part(const struct profile *profile)
{
    if (!profile_is_cut(profile))
        return NULL;
    g_autofree char *phases = profile->cut.phases ? g_strjoinv(", ", profile->cut.phases) : NULL;
    uint64_t from = profile->cut.from, to = profile_window_end(profile);
    g_autofree char *window =
        profile_has_window(profile) ? describe_window(from, to, (to - from) / 4) : NULL;
    return g_strdup_printf("Only%s%s%s%s", phases ? " the phase " : "", phases ?: "",
                           window ? " from " : "", window ?: "");
}

char *describe_total(const struct view *view)
{
    const struct measure *measure = &view->measure;
    const char *description = metric_description(measure->name);
    struct number_text total = measure->is_time || measure->is_rate || measure->is_bytes
                                   ? format_cost(measure, view->total)
                                   : format_count(view->total.amount);
    GString *text = g_string_new(total.text);
    g_string_append(text, format_burst_error(measure, view->total).text);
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
    g_autofree char *kept = describe_kept_part(reading->profile);
    if (kept)
        terminal_wrap(terminal, STYLE_PLAIN, 0, kept);
    if (selects_pools(reading->profile, view->threads)) {
        g_autofree char *ranks = describe_kept_ranks(reading->profile);
        terminal_print(terminal, STYLE_PLAIN, "A summary; in full it has only --rank %s\n", ranks);
        if (profile_summary(reading->profile)->has_skipped_details)
            terminal_print(
                terminal, STYLE_PLAIN,
                "Without what --memory, --locks or --io recorded; those ranks have it\n");
    }
    uint32_t selected = 0, whole = 0;
    for (uint32_t thread = 0; thread < reading->profile->thread_count; thread++) {
        selected += view->threads[thread];
        whole += view->threads[thread] && reading->profile->threads[thread].whole == thread &&
                 thread_role(reading->profile, thread) != ROLE_POOL;
    }
    if (selected + reading->omitted_helpers < reading->profile->thread_count)
        terminal_print(terminal, STYLE_PLAIN, "Only the %u selected thread%s\n", whole,
                       plural(whole));
    if (reading->omitted_helpers > 0)
        terminal_print(terminal, STYLE_PLAIN, WITHOUT_HELPERS "\n");
    if (view->whole)
        terminal_print(terminal, STYLE_PLAIN,
                       "Other code is charged to the own code that called it\n");
    if (reading->focus_name) {
        g_autofree char *fitted = fit_function_name(reading->focus_name, terminal->width - 30);
        terminal_print(terminal, STYLE_PLAIN, "Only within %s, %s of %s\n", fitted,
                       format_share(cost_share(view->total, view->unfocused_total)).text,
                       kept ? "that" : "the run");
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
                                  : g_strdup_printf("the sum of %u profiles", profile->path_count);
    g_autofree char *short_source = text_cut(source, terminal->width / 2, CUT_START);
    g_autofree char *short_command =
        text_cut(profile->command ? profile->command : profile->engine,
                 terminal->width - text_width(short_source) - 2, CUT_END);
    terminal_print(terminal, STYLE_BOLD, "%s", short_command);
    terminal_print(terminal, STYLE_FAINT, "  %s\n", short_source);
    g_autofree char *total = describe_total(reading->view);
    terminal_wrap(terminal, STYLE_PLAIN, 0, total);
    if (is_from_bursts(&reading->view->measure))
        terminal_wrap(terminal, STYLE_FAINT, 0,
                      "Estimated from bursts. ± is the error at 95% confidence; after a "
                      "percentage, in points.");
    print_selection(reading);
    fputc('\n', terminal->stream);
}

void print_labelled_cost(const struct terminal *terminal, const struct view *view,
                         const char *label, struct cost cost)
{
    terminal_print(terminal, STYLE_PLAIN, "%s %s%s (%s)", label,
                   format_cost(&view->measure, cost).text,
                   format_burst_error(&view->measure, cost).text,
                   format_share(cost_share(cost, view->total)).text);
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

void print_warnings_aside(const GPtrArray *warnings)
{
    for (unsigned index = 0; index < warnings->len; index++) {
        g_autofree char *text = printable(warnings->pdata[index]);
        fprintf(stderr, "sonde: warning: %s\n", text);
    }
}

void print_warnings(const struct output *output, const GPtrArray *warnings)
{
    if (output->format != FORMAT_TEXT) {
        print_warnings_aside(warnings);
        return;
    }
    if (warnings->len > 0)
        fputc('\n', output->terminal.stream);
    for (unsigned index = 0; index < warnings->len; index++)
        print_warning(&output->terminal, warnings->pdata[index]);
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

void reading_print_estimate(const struct reading *reading, const char *what)
{
    g_autofree char *text = g_strdup_printf(
        "%s: the profile does not say which caller a shared function worked for.", what);
    reading_print_remark(reading, "%s", text);
    if (reading->output.format == FORMAT_CSV) {
        g_autoptr(GPtrArray) warnings = g_ptr_array_new();
        g_ptr_array_add(warnings, text);
        print_warnings_aside(warnings);
    }
}

void reading_explain_estimated_lines(const struct reading *reading)
{
    reading_print_remark(
        reading, "~ marks an estimate. A function's cost under each caller is exact, "
                 "but it is divided among its lines and inlined calls as in the whole run.");
}

void reading_print_rest(const struct reading *reading, size_t row_count, const char *what)
{
    if (row_count > reading->output.top)
        reading_print_remark(reading, "Showing %s of %s %s; --top 0 shows all.",
                             format_count(reading->output.top).text, format_count(row_count).text,
                             what);
}
