#include <stdlib.h>

#include "analysis/annotation/annotation.h"
#include "analysis/measure/executions.h"
#include "profile/naming/code.h"
#include "profile/naming/source.h"
#include "support/array.h"
#include "symbols/names.h"

struct listing {
    const struct view *view;
    const struct subject *subject;
    struct source_annotation *annotation;
    struct id_map rows; /* From a file and a line. */
};

static uint32_t intern_line(struct listing *listing, uint32_t file, uint32_t number)
{
    struct source_annotation *annotation = listing->annotation;
    if (file == NO_ID || number == 0)
        file = NO_ID, number = 0;
    uint32_t row = id_map_intern(&listing->rows, id_pair(file, number), annotation->line_count);
    if (row == annotation->line_count)
        array_append(annotation->lines, annotation->line_count,
                     (struct annotated_line){.file = file, .number = number, .function = NO_ID});
    return row;
}

static void choose_functions(struct listing *listing, const uint32_t *rows)
{
    const struct view *view = listing->view;
    struct annotated_line *lines = listing->annotation->lines;
    g_autofree uint64_t *highest = g_new0(uint64_t, listing->annotation->line_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        if (rows[id] != NO_ID && view->frames[id].inclusive.amount >= highest[rows[id]]) {
            highest[rows[id]] = view->frames[id].inclusive.amount;
            lines[rows[id]].function = view->frames[id].function;
        }
    }
}

static void add_charges(struct listing *listing, const uint32_t *rows)
{
    const struct view *view = listing->view;
    struct charge_sums sums = {0};
    for (uint32_t id = 0; view->whole && id < view->frame_count; id++) {
        if (rows[id] != NO_ID)
            charge_row(&sums, rows[id], &listing->annotation->lines[rows[id]].charge, view, id,
                       view->frames[id].self.amount);
    }
    charge_sums_deinit(&sums);
}

/* Tells clones apart, but not a function from its cold part. */
static uint32_t copy_of(const struct view *view, const struct location *location,
                        GHashTable *clones)
{
    if (location->inlined_at != NO_ID)
        return location->inlined_at;
    struct code_extent extent = {0};
    profile_extent_at(view->profile, location->module, location->address, &extent);
    const char *symbol = extent.symbol ? extent.symbol : "";
    const char *cold = strstr(symbol, ".cold");
    char *clone = g_strdup_printf("%u %.*s", location->function,
                                  (int)(cold ? (size_t)(cold - symbol) : strlen(symbol)), symbol);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(clones, clone));
    if (number == 0)
        number = g_hash_table_size(clones) + 1;
    g_hash_table_insert(clones, clone, GUINT_TO_POINTER(number));
    return view->profile->location_count + number;
}

static void add_executions(struct listing *listing)
{
    const struct view *view = listing->view;
    g_autoptr(GHashTable) clones = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint64_t *highest = NULL; /* By line and copy. */
    uint32_t count = 0;
    struct id_map copies = {0};
    g_autofree uint64_t *executions = count_executions(view);
    for (uint32_t id = 0; id < view->profile->location_count; id++) {
        const struct location *location = &view->profile->locations[id];
        if (executions[id] == 0 || !location->address || !subject_has(listing->subject, location) ||
            (view->without_inlining && location->inlined_at != NO_ID))
            continue;
        uint32_t row = intern_line(listing, location->file, location->line);
        uint32_t copy =
            id_map_intern(&copies, id_pair(row, copy_of(view, location, clones)), count);
        if (copy >= count)
            copy = array_append(highest, count, 0);
        uint64_t most = MAX(highest[copy], executions[id]);
        listing->annotation->lines[row].costs.executions += most - highest[copy];
        highest[copy] = most;
    }
    id_map_deinit(&copies);
}

static void attach_calls(struct listing *listing)
{
    const struct call_graph *graph = listing->annotation->graph;
    for (const struct call_site *site = graph->sites; site < graph->sites + graph->site_count;
         site++) {
        const struct location *location = &listing->view->profile->locations[site->location];
        if (!subject_has(listing->subject, location))
            continue;
        uint32_t row = intern_line(listing, location->file, location->line);
        struct annotated_line *line = &listing->annotation->lines[row];
        array_append(line->calls, line->call_count, site);
    }
}

static void add_range(struct listing *listing, uint32_t file, uint32_t first, uint32_t last)
{
    last = MIN(last, profile_source(listing->view->profile, file)->line_count);
    for (uint32_t number = MAX(first, 1); number <= last; number++)
        intern_line(listing, file, number);
}

struct line_range {
    uint32_t first;
    uint32_t last;
};

/* Also counts the lines of code that has no cost. */
static uint32_t last_line_in(const struct profile *profile, const struct code_extent *extent,
                             const struct function *function)
{
    uint32_t last = 0;
    struct code_reader reader = {profile_extent_code(profile, extent), extent->start};
    for (struct instruction next; instruction_read(&reader, &next);) {
        struct code_line line = profile_line_at(profile, extent->module, next.address, true);
        if (line.function == function->name &&
            line.file == profile_file_path(profile, function->file))
            last = MAX(last, line.line);
    }
    return last;
}

/* A function's text runs from its declaration to the last line of its code. */
static void add_function_texts(struct listing *listing)
{
    const struct profile *profile = listing->view->profile;
    const bool *is_wanted = listing->subject->functions;
    g_autofree struct line_range *ranges = g_new0(struct line_range, profile->function_count);
    struct id_map extents = {0};
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        struct line_range *range = &ranges[location->function];
        if (is_wanted[location->function] && location->line &&
            location->file == profile->functions[location->function].file) {
            range->first = MIN(range->first ?: UINT32_MAX, location->line);
            range->last = MAX(range->last, location->line);
        }
        uint32_t holder = profile_real_function(profile, id);
        struct code_extent extent;
        if (is_wanted[holder] &&
            profile_extent_at(profile, location->module, location->address, &extent) &&
            id_map_intern(&extents, address_key(extent.module, extent.start), id) == id)
            ranges[holder].last = MAX(ranges[holder].last,
                                      last_line_in(profile, &extent, &profile->functions[holder]));
    }
    id_map_deinit(&extents);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        uint32_t first = function->line ?: ranges[id].first;
        if (is_wanted[id] && function->file != NO_ID && first > 0)
            add_range(listing, function->file, first, MAX(ranges[id].last, first));
    }
}

static int in_reading_order(const void *left_line, const void *right_line)
{
    const struct annotated_line *left = left_line, *right = right_line;
    return compare_values(id_pair(left->file, left->number), id_pair(right->file, right->number));
}

/* Edges say what a function costs in all, but not what a whole file does. */
static struct cost recorded_inclusive(const struct listing *listing)
{
    struct cost sum = {0};
    const struct profile *profile = listing->view->profile;
    const struct subject *subject = listing->subject;
    for (uint32_t id = 0; subject->functions && id < profile->function_count; id++) {
        if (subject->functions[id] &&
            profile->functions[id].name == profile->functions[subject->function].name)
            cost_add(&sum, listing->annotation->graph->functions[id].inclusive);
    }
    return cost_least(sum, listing->view->total);
}

struct source_annotation *annotate_source(const struct view *view, const struct subject *subject)
{
    view = view_as_recorded(view);
    struct source_annotation *annotation = g_new0(struct source_annotation, 1);
    annotation->graph = call_graph_create(view);
    struct listing listing = {.view = view, .subject = subject, .annotation = annotation};
    g_autofree uint32_t *rows = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct location *location = view_location(view, id);
        if (subject_has(subject, location))
            rows[id] = intern_line(&listing, location->file, location->line);
    }
    if (annotation->line_count > 0) {
        annotation->total = sum_rows(view, rows, &annotation->lines->costs, annotation->line_count,
                                     sizeof *annotation->lines);
        choose_functions(&listing, rows);
        add_charges(&listing, rows);
    }
    if (view->calls)
        annotation->total.inclusive = recorded_inclusive(&listing);
    add_executions(&listing);
    attach_calls(&listing);
    if (subject->file != NO_ID)
        add_range(&listing, subject->file, 1, UINT32_MAX);
    else
        add_function_texts(&listing);
    array_sort(annotation->lines, annotation->line_count, in_reading_order);
    id_map_deinit(&listing.rows);
    return annotation;
}

void source_annotation_destroy(struct source_annotation *annotation)
{
    for (uint32_t line = 0; line < annotation->line_count; line++)
        g_free(annotation->lines[line].calls);
    g_free(annotation->lines);
    call_graph_destroy(annotation->graph);
    g_free(annotation);
}
