/* `callers` and `callees`: the same table, looking up or down. */
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/call_graph.h"
#include "analysis/calls/call_tree.h"
#include "analysis/view/lookup.h"
#include "analysis/view/own_code.h"
#include "cli/output/charge_cells.h"
#include "cli/output/table_text.h"
#include "cli/reading/captions.h"
#include "cli/reading/reading.h"
#include "profile/namesakes.h"
#include "support/array.h"
#include "support/error.h"

enum {
    NAMESAKES_SHOWN = 6
};

struct query {
    const struct reading *reading;
    const struct call_graph *graph;
    const bool *chosen;
    bool looks_up;
    bool is_transitive;
    struct cost self, inclusive; /* Of the chosen functions. */
    bool inclusive_is_bound;
    bool *is_estimated; /* By function id: its row depends on how contexts divide among lines. */
    struct call_site *rows;
    uint32_t row_count;
};

static uint32_t far_end(const struct query *query, const struct call_site *site)
{
    return query->looks_up ? site->caller : site->callee;
}

static void find_direct_calls(struct query *query)
{
    for (uint32_t id = 0; id < query->graph->site_count; id++) {
        const struct call_site *site = &query->graph->sites[id];
        if (query->chosen[query->looks_up ? site->callee : site->caller])
            array_append(query->rows, query->row_count, *site);
    }
}

/* Of functions with the same cost, the nearer says more than main does. */
static int compare_rows(const void *left_pointer, const void *right_pointer, void *context)
{
    const struct call_site *left = left_pointer, *right = right_pointer;
    const uint32_t *distances = context;
    return compare_values(right->inclusive.amount, left->inclusive.amount)       ?:
           compare_values(distances[left->caller], distances[right->caller]) ?:
           compare_values(left->caller, right->caller);
}

static void find_transitive_calls(struct query *query)
{
    const struct view *view = query->reading->view;
    OWNED(call_tree) *tree = call_tree_create(
        view, &(struct tree_options){.is_inverted = query->looks_up, .roots = query->chosen});
    g_autofree struct cost *costs = call_tree_descendants(tree, view->profile->function_count);
    for (uint32_t function = 0; function < view->profile->function_count; function++) {
        struct call_site row = {.caller = function,
                                .callee = function,
                                .location = NO_ID,
                                .inclusive = costs[function]};
        if (row.inclusive.amount > 0)
            array_append(query->rows, query->row_count, row);
    }
    g_autofree uint32_t *distances = id_array_create(view->profile->function_count);
    for (const struct tree_node *node = tree->nodes; node < tree->nodes + tree->node_count;
         node++) {
        distances[node->function] = MIN(distances[node->function], node->depth);
        query->is_estimated[node->function] |= node->is_inclusive_estimated;
    }
    if (query->rows)
        qsort_r(query->rows, query->row_count, sizeof *query->rows, compare_rows, distances);
}

static bool is_estimate(const struct query *query)
{
    return query->is_transitive && query->reading->profile->is_tree_estimated;
}

/* The exact engine counts such a call, but leaves its cost with the outer one. */
static bool is_folded(const struct query *query, const struct call_site *site)
{
    const struct view *view = query->graph->view;
    return view->frame_calls && site->inclusive.amount == 0 &&
           view->function_components[profile_real_function(view->profile, site->location)] ==
               view->function_components[site->callee];
}

static bool is_row_estimated(const struct query *query, const struct call_site *site)
{
    const struct view *view = query->reading->view;
    if (query->is_transitive)
        return is_estimate(query) || query->is_estimated[site->callee];
    return site->is_inlined &&
           view_estimates_lines(view, profile_real_function(view->profile, site->location));
}

static void add_row(struct table *table, const struct query *query, const struct call_site *site)
{
    const struct view *view = query->reading->view;
    const struct profile *profile = view->profile;
    uint32_t function = far_end(query, site);
    bool is_estimated = is_row_estimated(query, site);
    const char *mark = is_estimated ? "~" : site->inclusive_is_bound ? "≤" : NULL;
    if (view->knows_inclusive && !is_folded(query, site))
        table_add_cost(table, view, site->inclusive, mark);
    else
        table_add_unknown(table);
    table_add_sampling_error(table, view, site->inclusive);
    table_add_bar(table, cost_share(site->inclusive, query->inclusive))->style =
        heat_style(cost_share(site->inclusive, view->total));
    if (site->calls > 0)
        table_add_count(table, site->calls);
    else
        table_add_unknown(table);
    table_add_function(table, profile, function)->suffix =
        g_strdup((query->is_transitive ? query->chosen[function] : site->caller == site->callee)
                     ? " (recursive)"
                 : site->is_inlined ? " (inlined)"
                                    : NULL);
    const struct location *location =
        site->location == NO_ID ? NULL : &profile->locations[site->location];
    table_add_source(table, profile, location ? location->file : NO_ID,
                     location ? location->line : 0);
    table_add_text(table, profile_module_name(profile, profile->functions[function].module))
        ->style = STYLE_FAINT;
    table_add_flag(table, site->is_inlined);
    if (table->output->format == FORMAT_JSON) {
        table_add_flag(table, site->inclusive_is_bound);
        table_add_flag(table, is_estimated);
    }
    if (!query->is_transitive)
        add_charge_cells(table, view, &site->charge, site->inclusive);
}

static struct table *create_table(const struct query *query)
{
    struct table *table = table_create(&query->reading->output);
    table_add_column(table, (struct column){"inclusive", "Inclusive", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){"inclusive_error", "", COLUMN_NUMBER, 2});
    table_add_column(table, (struct column){NULL, "", COLUMN_LABEL, 4});
    table_add_column(table, (struct column){"calls", "Calls", COLUMN_NUMBER, 1});
    table_add_column(table, (struct column){"function", query->looks_up ? "Caller" : "Callee",
                                            COLUMN_FUNCTION, 0});
    bool has_lines = false;
    for (uint32_t index = 0; !query->is_transitive && index < query->row_count; index++)
        has_lines |= query->reading->profile->locations[query->rows[index].location].file != NO_ID;
    table_add_source_columns(table, "Called at", !has_lines);
    table_add_column(table, (struct column){"module", "Module", COLUMN_TEXT, 3});
    table_add_column(table, (struct column){.key = "inlined"});
    /* Scripts rely on the header of the CSV. */
    if (table->output->format == FORMAT_JSON) {
        table_add_column(table, (struct column){.key = "inclusive_is_bound"});
        table_add_column(table, (struct column){.key = "estimated"});
    }
    if (!query->is_transitive)
        add_charge_columns(table, query->reading->view, 2);
    for (uint32_t index = 0; index < MIN(query->row_count, query->reading->output.top); index++)
        add_row(table, query, &query->rows[index]);
    return table;
}

static void print_subject(const struct query *query, uint32_t function)
{
    const struct terminal *terminal = &query->reading->output.terminal;
    const struct view *view = query->reading->view;
    g_autofree char *fitted =
        fit_function_name(view->profile->functions[function].name, terminal->width - 16);
    const char *titles[2][2] = {{"Callees", "All callees"}, {"Callers", "All callers"}};
    terminal_print(terminal, STYLE_PLAIN, "%s of ", titles[query->looks_up][query->is_transitive]);
    terminal_print(terminal, STYLE_BOLD, "%s\n", fitted);
    print_labelled_cost(terminal, view, "Self", query->self);
    g_autofree char *charge =
        describe_charge(view->profile, &query->graph->functions[function].charge, query->self);
    if (charge)
        terminal_print(terminal, STYLE_PLAIN, " %s", charge);
    if (view->knows_inclusive)
        print_labelled_cost(terminal, view,
                            query->inclusive_is_bound ? ", inclusive at most" : ", inclusive",
                            query->inclusive);
    fputs("\n\n", terminal->stream);
}

/* Namesakes can call each other, so only a tree gives their inclusive cost together. */
static void sum_chosen(struct query *query)
{
    const struct view *view = query->reading->view;
    uint32_t count = 0;
    for (uint32_t function = 0; function < view->profile->function_count; function++) {
        if (query->chosen[function]) {
            count++;
            cost_add(&query->self, query->graph->functions[function].self);
            cost_add(&query->inclusive, query->graph->functions[function].inclusive);
            query->inclusive_is_bound |= query->graph->functions[function].inclusive_is_bound;
        }
    }
    query->inclusive = cost_least(query->inclusive, view->total);
    if (count == 1 || query->inclusive_is_bound)
        return;
    query->inclusive = (struct cost){0};
    for (uint32_t id = 0; id < view->frame_count;) {
        const struct frame *frame = &view->frames[id];
        if (query->chosen[frame->function])
            cost_add(&query->inclusive, frame->inclusive);
        id = query->chosen[frame->function] ? frame->end : id + 1;
    }
}

static void print_namesakes(const struct query *query)
{
    const struct profile *profile = query->reading->profile;
    g_autofree const char **names = distinct_names(profile);
    g_autoptr(GString) endings = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (query->chosen[id] && ++count <= NAMESAKES_SHOWN)
            g_string_append_printf(endings, "%s'%s'", count > 1 ? ", " : "",
                                   names[id] + strlen(profile->functions[id].name));
    }
    if (count > 1)
        reading_print_remark(query->reading,
                             "%u functions have this name. To pick one, end it with %s%s.", count,
                             endings->str, count > NAMESAKES_SHOWN ? " or the like" : "");
}

static void print_remarks(const struct query *query)
{
    const struct reading *reading = query->reading;
    bool lacks_lines = query->row_count > 0 && !query->is_transitive &&
                       reading->profile->locations[query->rows[0].location].line == 0;
    reading_end_table();
    reading_print_rest(reading, query->row_count, "rows");
    print_namesakes(query);
    bool shows_estimates = false;
    for (uint32_t index = 0; index < MIN(query->row_count, reading->output.top); index++)
        shows_estimates |= is_row_estimated(query, &query->rows[index]);
    if (is_estimate(query))
        reading_print_estimate(reading, "These costs are estimates");
    else if (shows_estimates)
        reading_explain_estimated_lines(reading);
    const struct profile *profile = reading->profile;
    uint32_t module = lacks_lines ? profile->functions[query->rows[0].caller].module : NO_ID;
    if (module == NO_ID || module == MARKER_MODULE || profile->modules[module].is_unreadable)
        return;
    if (module_has_own_code(profile, module))
        reading_print_remark(reading, "Build %s with -g to see the line of each call.",
                             profile->modules[module].name);
    else if (query->looks_up)
        reading_print_remark(reading, "The caller is in a library; --all goes on up.");
}

static int run_calls(const struct arguments *arguments, bool looks_up, GError **error)
{
    if (!check_subject_operand(arguments, "a function", error))
        return arguments->operand_count ? STATUS_ERROR : STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 1, error);
    uint32_t function;
    g_autofree bool *chosen =
        reading ? lookup_function(reading->profile, arguments->operands[0], &function, error)
                : NULL;
    if (!chosen || !reading_shows_any(reading, chosen, arguments->operands[0], error))
        return STATUS_ERROR;
    OWNED(call_graph) *graph = call_graph_create(reading->view);
    g_autofree bool *is_estimated = g_new0(bool, reading->profile->function_count + 1);
    struct query query = {.reading = reading,
                          .is_estimated = is_estimated,
                          .graph = graph,
                          .chosen = chosen,
                          .looks_up = looks_up,
                          .is_transitive = argument_given(arguments, "all")};
    sum_chosen(&query);
    if (query.is_transitive)
        find_transitive_calls(&query);
    else
        find_direct_calls(&query);

    reading_print_heading(reading);
    if (reading_is_text(reading))
        print_subject(&query, function);
    OWNED(table) *table = create_table(&query);
    if (query.row_count > 0 || !reading_is_text(reading)) {
        json_t *head = reading_json_head(reading);
        json_object_set_new(head, "function",
                            json_text(reading->profile->functions[function].name));
        json_object_set_new(head, "estimated", json_boolean(is_estimate(&query)));
        table_print(table, head);
    } else if (reading->view->whole) {
        printf("The profile holds no call %s. Without --mine, it shows those of other code.\n",
               looks_up ? "to it from your own code" : "from it to your own code");
    } else {
        puts(looks_up ? "The profile holds no call to it." : "The profile holds no call from it.");
    }
    print_remarks(&query);
    reading_print_warnings(reading);
    g_free(query.rows);
    return STATUS_SUCCESS;
}

static int run_callers(const struct arguments *arguments, GError **error)
{
    return run_calls(arguments, true, error);
}

static int run_callees(const struct arguments *arguments, GError **error)
{
    return run_calls(arguments, false, error);
}

static const struct command_option call_options[] = {
    {.name = "all",
     .letter = 'a',
     .help = "Follow the calls all the way, with one row per function."},
    {0},
};

#define ABOUT_NAMES                                                                                \
    "FUNCTION is a full name, a raw symbol or an unambiguous part of a name. "                     \
    "NAME@MODULE, NAME@FILE or 'NAME #2' picks one of several with the same name."

static const struct command_example caller_examples[] = {
    {"sonde callers pow", "Which source lines cause the time in pow."},
    {"sonde callers --all dgemm", "Every function that leads to dgemm."},
    {0},
};

const struct command callers_command = {
    .name = "callers",
    .operands = "FUNCTION [PROFILE...]",
    .summary = "Show the lines that call a function",
    .description = "Shows each line that calls FUNCTION, and the cost of those calls. " ABOUT_NAMES,
    .options = {call_options, selection_options, output_options},
    .examples = caller_examples,
    .can_fold_addresses = true,
    .run = run_callers,
};

static const struct command_example callee_examples[] = {
    {"sonde callees main", "The phases of the program."},
    {"sonde callees --all physics::step", "Everything that runs below physics::step."},
    {0},
};

const struct command callees_command = {
    .name = "callees",
    .operands = "FUNCTION [PROFILE...]",
    .summary = "Show what a function calls",
    .description = "Shows each call that FUNCTION makes, and its cost. " ABOUT_NAMES,
    .options = {call_options, selection_options, output_options},
    .examples = callee_examples,
    .can_fold_addresses = true,
    .run = run_callees,
};
