#include "cli/report/loop_cells.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/loops/description.h"
#include "support/units.h"

static const struct column columns[] = {
    {"address", NULL, COLUMN_LABEL, 0},         {"depth", NULL, COLUMN_NUMBER, 0},
    {"entries", "Entries", COLUMN_NUMBER, 3},   {"iterations", NULL, COLUMN_NUMBER, 0},
    {"trips", "Trips", COLUMN_NUMBER, 1},       {"vector_bits", "Vector", COLUMN_NUMBER, 2},
    {"obstacles", "Obstacles", COLUMN_TEXT, 2},
};

static const char *const diagnosis_keys[] = {
    "diagnosis",  "inductions",  "accesses",  "callees",      "branches",
    "reductions", "recurrences", "divisions", "square_roots", "processor_vector_bits"};

const struct loop *row_loop(const struct breakdown *breakdown, const struct breakdown_row *row)
{
    uint32_t id = breakdown->values[KEY_LOOP] ? breakdown_value(breakdown, row, KEY_LOOP) : NO_ID;
    return id == NO_ID ? NULL : &breakdown->view->loops->loops[id];
}

char *describe_loop(const struct profile *profile, const struct loop *loop)
{
    if (loop->source.file && loop->source.line)
        return g_strdup_printf("%s:%u", basename(loop->source.file), loop->source.line);
    const char *module = profile_module_name(profile, loop->module);
    return g_strdup_printf("%s+%#" PRIx64, module ? module : "", loop->header);
}

void note_obstacles(char **lines, const struct profile *profile, const struct loop *loop)
{
    enum {
        MOST_LINES = 8
    };
    g_autofree char *obstacles = list_obstacles(diagnose_loop(profile, loop));
    g_autofree char *name = describe_loop(profile, loop);
    g_autofree char *line = g_strdup_printf("%s: %s\n", name, obstacles ?: "");
    unsigned count = 0;
    for (const char *at = *lines; at && *at; at++)
        count += *at == '\n';
    if (!obstacles || count == MOST_LINES || (*lines && strstr(*lines, line)))
        return;
    g_autofree char *before = *lines;
    *lines = g_strconcat(before ?: "", line, NULL);
}

void add_loop_columns(struct table *table)
{
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    table_add_data_columns(table, diagnosis_keys, G_N_ELEMENTS(diagnosis_keys));
}

static bool row_has_thread(const struct breakdown *breakdown, const struct breakdown_row *row,
                           uint32_t thread)
{
    for (enum key key = KEY_THREAD; key < KEY_COUNT; key++) {
        if (breakdown->values[key] &&
            breakdown->values[key][thread] != breakdown_value(breakdown, row, key))
            return false;
    }
    return breakdown->view->pools[thread];
}

static struct trips row_trips(const struct breakdown *breakdown, const struct breakdown_row *row)
{
    const struct view *view = breakdown->view;
    /* Trips are not counted by context, nor by the threads of a pool. */
    uint32_t function = profile_real_function(view->profile, view->frames[row->frame].location);
    if ((view->is_function_split && view->is_function_split[function]) ||
        (view->profile->has_pools && breakdown->values[KEY_THREAD]))
        return (struct trips){0};
    g_autofree bool *threads = g_new(bool, view->profile->thread_count);
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++)
        threads[thread] = row_has_thread(breakdown, row, thread);
    return loop_trips(view->loops, breakdown_value(breakdown, row, KEY_LOOP), threads);
}

static void add_trips(struct table *table, struct trips trips)
{
    if (trips.entries == 0) {
        for (int cell = 0; cell < 3; cell++)
            table_add_unknown(table);
        return;
    }
    double mean = (double)trips.iterations / (double)trips.entries;
    g_autofree char *text = mean < 1000 ? g_strdup_printf("%.1f", mean)
                                        : g_strdup(format_short_count((uint64_t)(mean + 0.5)).text);
    table_add_cell(table, json_count(trips.entries), format_short_count(trips.entries).text);
    table_add_count(table, trips.iterations);
    table_add_cell(table, json_number(mean), text);
}

static void add_diagnosis(struct table *table, const struct profile *profile,
                          const struct loop *loop)
{
    const struct diagnosis *diagnosis = diagnose_loop(profile, loop);
    g_autofree char *obstacles = list_obstacles(diagnosis);
    table_add_text(table, obstacles);
    if (!diagnosis->is_known) {
        for (size_t column = 0; column < G_N_ELEMENTS(diagnosis_keys); column++)
            table_add_unknown(table);
        return;
    }
    const struct dependences *needs = &diagnosis->dependences;
    g_autofree char *text = describe_diagnosis(profile, diagnosis);
    g_autoptr(GPtrArray) callees = list_callees(diagnosis);
    table_add_text(table, text);
    table_add_count(table, diagnosis->inductions);
    table_add_cell(table, accesses_json(diagnosis), NULL);
    table_add_cell(table, json_texts(callees), NULL);
    table_add_count(table, diagnosis->branches);
    table_add_count(table, needs->sums + needs->extremes + needs->counts);
    table_add_count(table, needs->recurrences);
    table_add_count(table, diagnosis->divisions + diagnosis->integer_divisions);
    table_add_count(table, diagnosis->square_roots);
    table_add_number(table, processor_vector_bits(profile), 0);
}

void add_loop_cells(struct table *table, const struct breakdown *breakdown,
                    const struct breakdown_row *row)
{
    const struct loop *loop = row_loop(breakdown, row);
    if (!loop) {
        for (size_t column = 0; column < G_N_ELEMENTS(columns) + G_N_ELEMENTS(diagnosis_keys);
             column++)
            table_add_unknown(table);
        return;
    }
    g_autofree char *address = g_strdup_printf("%#" PRIx64, loop->header);
    table_add_text(table, address);
    table_add_number(table, loop->depth, 0);
    add_trips(table, row_trips(breakdown, row));
    g_autofree char *bits = g_strdup_printf("%u bit", loop->vector_bits);
    table_add_cell(table, json_count(loop->vector_bits),
                   loop->vector_bits    ? bits
                   : loop->scalar_count ? "scalar"
                                        : NULL);
    add_diagnosis(table, breakdown->view->profile, loop);
}
