#include "cli/summary.h"

#include <string.h>

#include "analysis/call_graph.h"
#include "analysis/quality.h"
#include "cli/mpi/remarks.h"
#include "cli/output/table_text.h"
#include "cli/reading.h"
#include "formats/input.h"
#include "support/array.h"
#include "support/short_names.h"

enum {
    SUMMARY_ROWS = 7,
    SUMMARY_WIDTH = 120
};

struct summary {
    struct output output;
    const struct view *view;
    const struct call_graph *graph;
    uint32_t hottest[SUMMARY_ROWS];
    uint32_t hot_count;
};

static void find_hottest(struct summary *summary)
{
    const struct graph_function *functions = summary->graph->functions;
    uint64_t least = MAX(summary->view->total.amount / 100, 1);
    for (uint32_t id = 0; id < summary->view->profile->function_count; id++) {
        if (functions[id].self.amount < least)
            continue;
        uint32_t place = summary->hot_count;
        for (; place > 0 &&
               functions[summary->hottest[place - 1]].self.amount < functions[id].self.amount;
             place--) {
            if (place < SUMMARY_ROWS)
                summary->hottest[place] = summary->hottest[place - 1];
        }
        if (place < SUMMARY_ROWS)
            summary->hottest[place] = id;
        summary->hot_count = MIN(summary->hot_count + 1, SUMMARY_ROWS);
    }
}

/* The costliest call from another function, or NULL. */
static const struct call_site *main_call(const struct call_graph *graph, uint32_t function)
{
    for_each_member (site, graph->sites_by_callee, function) {
        if (graph->sites[*site].caller != function)
            return &graph->sites[*site];
    }
    return NULL;
}

static char *describe_call(const struct summary *summary, const struct call_site *site)
{
    const struct profile *profile = summary->view->profile;
    const struct location *location = &profile->locations[site->location];
    g_autofree char *source =
        location->line ? describe_source(profile, location->file, location->line) : NULL;
    return source ? g_steal_pointer(&source)
                  : bare_function_name(profile->functions[site->caller].name);
}

static void print_hottest(const struct summary *summary)
{
    const struct view *view = summary->view;
    const struct profile *profile = view->profile;
    OWNED(table) *table = table_create(&summary->output);
    table_add_column(table, (struct column){NULL, "Self", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){NULL, "", COLUMN_NUMBER, 2});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 4});
    table_add_column(table, (struct column){NULL, "Calls", COLUMN_NUMBER, 3});
    table_add_column(table, (struct column){NULL, "Function", COLUMN_FUNCTION, 0});
    table_add_column(table, (struct column){NULL, "Called most from", COLUMN_PATH, 1});
    for (uint32_t index = 0; index < summary->hot_count; index++) {
        uint32_t id = summary->hottest[index];
        const struct graph_function *function = &summary->graph->functions[id];
        double share = cost_share(function->self, view->total);
        table_add_cost(table, view, function->self, NULL);
        table_add_sampling_error(table, view, function->self);
        table_add_bar(table, share)->style = heat_style(share);
        table_add_cell(table, NULL,
                       function->was_called ? format_count(function->calls).text : NULL);
        table_add_function(table, profile, id);
        const struct call_site *site = main_call(summary->graph, id);
        g_autofree char *caller = site ? describe_call(summary, site) : NULL;
        table_add_cell(table, NULL, caller)->style = STYLE_FAINT;
    }
    table_print(table, NULL);
}

static uint64_t metric_total(const struct view *view, const char *name)
{
    uint32_t metric = profile_find_metric(view->profile, name);
    const struct costs *costs = view_self_costs(view);
    uint64_t total = 0;
    for (size_t row = 0; metric != NO_ID && row < costs->count; row++)
        total += costs_value(costs, row, metric);
    return total;
}

static void print_opening(const struct summary *summary, const struct run_facts *facts)
{
    const struct view *view = summary->view;
    g_autofree char *total = describe_total(view);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s elapsed, %s", format_nanoseconds(facts->elapsed).text, total);
    uint64_t used = facts->user_time + facts->system_time;
    if (view->has_stacks && used > 0 && facts->system_time >= used / 10)
        g_string_append_printf(text, ", %.0f%% in the kernel",
                               100.0 * (double)facts->system_time / (double)used);
    terminal_print(&summary->output.terminal, STYLE_BOLD, "\nsonde: ");
    terminal_wrap(&summary->output.terminal, STYLE_PLAIN, strlen("sonde: "), text->str);
    fputc('\n', stderr);
}

static char *shell_word(const char *text)
{
    return *text && !strpbrk(text, " \t\n'\"\\$`*?[]{}()<>|&;#!~") ? g_strdup(text)
                                                                   : g_shell_quote(text);
}

static char *command_about(const char *command, const struct function *function)
{
    g_autofree char *bare = bare_function_name(function->name);
    g_autofree char *word = shell_word(bare);
    return g_strdup_printf("%s %s", command, word);
}

static bool has_namesake(const struct profile *profile, const struct function *function)
{
    g_autofree char *bare = bare_function_name(function->name);
    for (uint32_t id = 0; strcmp(bare, function->name) != 0 && id < profile->function_count; id++) {
        const char *name = profile->functions[id].name;
        g_autofree char *other =
            name != function->name && strstr(name, strrchr(bare, ':') ? strrchr(bare, ':') : bare)
                ? bare_function_name(name)
                : NULL;
        if (g_strcmp0(other, bare) == 0)
            return true;
    }
    return false;
}

static char *choose_next_command(const struct summary *summary, const struct run_facts *facts)
{
    const struct view *view = summary->view;
    const struct profile *profile = view->profile;
    if (facts->ranks > 1)
        return g_strdup("mpi");
    if (view->has_stacks && metric_total(view, "cpu") < facts->elapsed / 2)
        return g_strdup("tree --metric wall");
    const struct function *hottest =
        summary->hot_count ? &profile->functions[summary->hottest[0]] : NULL;
    if (!hottest || (hottest->flags & (FUNCTION_MARKER | FUNCTION_NAMELESS)) ||
        has_namesake(profile, hottest))
        return g_strdup("tree");
    bool has_source = hottest->file != NO_ID &&
                      g_file_test(profile->files[hottest->file].path, G_FILE_TEST_IS_REGULAR);
    return command_about(has_source ? "annotate" : "callers", hottest);
}

static void print_closing(const struct summary *summary, const struct run_facts *facts,
                          const char *path)
{
    const struct terminal *terminal = &summary->output.terminal;
    g_autofree char *hint = missing_lines_hint(summary->view);
    g_autoptr(GPtrArray) warnings = view_warnings(summary->view);
    fputc('\n', stderr);
    for (unsigned index = 0; index < warnings->len; index++)
        print_warning(terminal, warnings->pdata[index]);
    if (hint)
        terminal_wrap(terminal, STYLE_FAINT, 0, hint);
    g_autofree char *command = choose_next_command(summary, facts);
    g_autofree char *word = shell_word(path);
    terminal_print(terminal, STYLE_PLAIN, "Profile: %s\n", path);
    terminal_print(terminal, STYLE_PLAIN, "Next:    ");
    terminal_print(terminal, STYLE_COMMAND, "sonde %s %s\n", command, word);
}

bool summarize_run(const char *profile_path, bool print, GError **error)
{
    OWNED(profile) *profile = profile_create();
    if (!profile_open(profile, (const char *[]){profile_path, NULL}, NULL, error))
        return false;
    if (!print)
        return true;
    OWNED(view) *view = view_create(profile, &(struct selection){0}, error);
    if (!view)
        return false;
    OWNED(call_graph) *graph = call_graph_create(view);
    struct summary summary = {
        .output = {FORMAT_TEXT, terminal_for(stderr), SUMMARY_ROWS}, .view = view, .graph = graph};
    summary.output.terminal.width = MIN(summary.output.terminal.width, SUMMARY_WIDTH);
    struct run_facts facts = gather_run_facts(profile);
    find_hottest(&summary);

    print_opening(&summary, &facts);
    if (summary.hot_count > 0)
        print_hottest(&summary);
    print_parallel_summary(&summary.output.terminal, view);
    print_closing(&summary, &facts, profile_path);
    return true;
}
