#include <stdlib.h>

#include "analysis/calls/call_tree.h"
#include "cli/output/charge_cells.h"
#include "cli/reading/captions.h"
#include "cli/reading/reading.h"
#include "support/array.h"

enum {
    TREE_TEXT_ROWS = 50
};

struct drawing {
    const struct reading *reading;
    const struct call_tree *tree;
    bool *is_shown;
    bool shows_estimates, shows_other_sites;
};

static int compare_costliest_first(const void *left, const void *right, void *context)
{
    const struct tree_node *nodes = context;
    uint32_t left_id = *(const uint32_t *)left, right_id = *(const uint32_t *)right;
    int order = compare_values(nodes[right_id].inclusive.amount, nodes[left_id].inclusive.amount);
    return order ? order : compare_values(left_id, right_id);
}

/* A parent costs at least as much as its child and comes first, so the chosen nodes hang together.
 */
static uint32_t choose_costliest(struct drawing *drawing, uint64_t limit, uint64_t depth_limit)
{
    const struct call_tree *tree = drawing->tree;
    g_autofree uint32_t *order = id_array_create(tree->node_count);
    uint32_t count = 0;
    for (uint32_t id = 0; id < tree->node_count; id++) {
        if (tree->nodes[id].depth < depth_limit)
            order[count++] = id;
    }
    if (count > limit)
        qsort_r(order, count, sizeof *order, compare_costliest_first, tree->nodes);
    for (uint32_t index = 0; index < MIN(count, limit); index++)
        drawing->is_shown[order[index]] = true;
    return count;
}

static uint32_t next_shown(const struct drawing *drawing, uint32_t id, uint32_t end)
{
    while (id < end && !drawing->is_shown[id])
        id = drawing->tree->nodes[id].end;
    return id < end ? id : NO_ID;
}

static bool has_later_sibling(const struct drawing *drawing, const struct tree_node *node)
{
    return node->parent != NO_ID &&
           next_shown(drawing, node->end, drawing->tree->nodes[node->parent].end) != NO_ID;
}

/* An only child stays in its parent's column, so that deep stacks keep their room for names. */
static char *draw_branch(const struct drawing *drawing, uint32_t id, GPtrArray *stems)
{
    const struct tree_node *node = &drawing->tree->nodes[id];
    g_ptr_array_set_size(stems, (int)node->depth);
    const char *stem = node->depth ? stems->pdata[node->depth - 1] : "";
    bool is_last = !has_later_sibling(drawing, node);
    bool is_only =
        node->parent == NO_ID || (is_last && next_shown(drawing, node->parent + 1, id) == NO_ID);
    g_ptr_array_add(stems, g_strconcat(stem, is_only ? "" : is_last ? "  " : "│ ", NULL));
    if (node->parent == NO_ID)
        return g_strdup("");
    return g_strconcat(stem, is_only ? "↳ " : is_last ? "└ " : "├ ", NULL);
}

static struct table *create_table(struct drawing *drawing, bool is_inverted)
{
    const struct view *view = drawing->reading->view;
    const struct profile *profile = view->profile;
    struct table *table = table_create(&drawing->reading->output);
    table_add_column(table, (struct column){.key = "id"});
    table_add_column(table, (struct column){.key = "parent"});
    table_add_column(table, (struct column){.key = "depth"});
    table_add_column(
        table, (struct column){"inclusive", is_inverted ? "Cost" : "Inclusive", COLUMN_NUMBER, 0});
    table_add_column(table, (struct column){"self", is_inverted ? NULL : "Self", COLUMN_NUMBER, 2});
    table_add_column(table, (struct column){"function",
                                            is_inverted ? "Function, then its callers" : "Function",
                                            COLUMN_FUNCTION, 0});
    table_add_column(table, (struct column){"module", "Module", COLUMN_TEXT, 4});
    table_add_source_columns(table, "Called at", 0);
    if (!is_inverted)
        add_charge_columns(table, view, 3);
    table_add_column(table, (struct column){"calls", "Calls", COLUMN_NUMBER, 3});
    table_add_column(
        table, (struct column){.key = table->output->format == FORMAT_JSON ? "estimated" : NULL});
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t id = 0; id < drawing->tree->node_count; id++) {
        const struct tree_node *node = &drawing->tree->nodes[id];
        if (!drawing->is_shown[id])
            continue;
        table_add_number(table, id, NO_ID);
        table_add_number(table, node->parent, NO_ID);
        table_add_number(table, node->depth, NO_ID);
        /* A tree that is an estimate throughout says so once. */
        bool has_marks = !profile->is_tree_estimated && node->is_self_estimated;
        drawing->shows_estimates |= has_marks;
        table_add_cost(table, view, node->inclusive,
                       has_marks && node->is_inclusive_estimated ? "~" : NULL);
        table_add_cost(table, view, node->self, has_marks ? "~" : NULL);
        struct cell *name = table_add_function(table, profile, node->function);
        if (reading_is_text(drawing->reading)) {
            name->prefix = draw_branch(drawing, id, stems);
            name->style = node->parent == NO_ID && is_inverted ? STYLE_BOLD : STYLE_PLAIN;
        }
        table_add_text(table,
                       profile_module_name(profile, profile->functions[node->function].module))
            ->style = STYLE_FAINT;
        const struct location *site = node->site == NO_ID ? NULL : &profile->locations[node->site];
        struct cell *source =
            table_add_source(table, profile, site ? site->file : NO_ID, site ? site->line : 0);
        if (site && site->line && node->has_other_sites && reading_is_text(drawing->reading)) {
            source->suffix = g_strdup("+");
            drawing->shows_other_sites = true;
        }
        if (!is_inverted)
            add_charge_cells(table, view, &node->charge, node->self);
        if (node->calls > 0)
            table_add_count(table, node->calls);
        else
            table_add_unknown(table);
        table_add_flag(table, profile->is_tree_estimated || has_marks);
    }
    return table;
}

static int run_tree(const struct arguments *arguments, GError **error)
{
    uint64_t depth_limit = UINT32_MAX;
    double threshold = -1;
    if (!argument_number(arguments, "depth", 1, UINT32_MAX, &depth_limit, error) ||
        !argument_percent(arguments, "threshold", &threshold, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading)
        return STATUS_ERROR;
    bool is_text = reading_is_text(reading), is_inverted = argument_given(arguments, "inverted");
    bool picks_its_own_rows = is_text && !argument_given(arguments, "top");
    if (picks_its_own_rows)
        reading->output.top = threshold < 0 ? TREE_TEXT_ROWS : UINT32_MAX;
    struct tree_options options = {
        .is_inverted = is_inverted,
        .start = reading->selection.focus                             ? START_AT_FOCUS
                 : is_text && !argument_given(arguments, "internals") ? START_AT_PROGRAM
                                                                      : START_AT_ROOTS,
        .least_share = threshold >= 0       ? threshold / 100
                       : picks_its_own_rows ? 0.005
                                            : 0,
        .folds_recursion = is_text,
    };
    OWNED(call_tree) *tree = call_tree_create(reading->view, &options);
    g_autofree bool *is_shown = g_new0(bool, tree->node_count + 1);
    struct drawing drawing = {.reading = reading, .tree = tree, .is_shown = is_shown};
    uint32_t row_count = choose_costliest(&drawing, reading->output.top, depth_limit);

    OWNED(table) *table = create_table(&drawing, is_inverted);
    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "estimated", json_boolean(reading->profile->is_tree_estimated));
    reading_print_heading(reading);
    table_print(table, head);
    reading_end_table();
    if (!picks_its_own_rows)
        reading_print_rest(reading, row_count, "rows");
    if (picks_its_own_rows && threshold < 0)
        reading_print_remark(reading, "These are the costliest calls; see more with --threshold "
                                      "PERCENT or --focus FUNCTION.");
    if (drawing.shows_other_sites)
        reading_print_remark(reading, "A line with + is one of several whose calls the row adds "
                                      "up. To see each: sonde callers FUNCTION");
    if (reading->profile->is_tree_estimated)
        reading_print_estimate(reading, "This tree is an estimate");
    else if (drawing.shows_estimates)
        reading_explain_estimated_lines(reading);
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_option tree_options[] = {
    {.name = "inverted",
     .letter = 'i',
     .help = "Start where the cost is spent, and go up through the callers."},
    {.name = "threshold",
     .value = "PERCENT",
     .help = "Show every call that takes at least this share."},
    {.name = "depth", .value = "N", .help = "Show N levels."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde tree", "The costliest paths from the program's start."},
    {"sonde tree --focus solve --threshold 0.1", "Everything below solve that takes 0.1% of it."},
    {"sonde tree --inverted --metric wall", "Where the time passes, and on whose behalf."},
    {0},
};

const struct command tree_command = {
    .name = "tree",
    .operands = "[PROFILE...]",
    .summary = "Show the call tree",
    .description = "Shows the tree of calls with the cost of each. Text starts at the main "
                   "program. In it, an only child (↳) "
                   "stays in its parent's column, "
                   "and recursion is folded into the outer call.",
    .options = {tree_options, selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .run = run_tree,
};
