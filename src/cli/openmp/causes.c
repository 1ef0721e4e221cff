/* The table of the code that kept each region's last thread. */
#include "analysis/parallel/openmp_causes.h"
#include "cli/openmp/tables.h"
#include "cli/reading/captions.h"

enum {
    OVERVIEW_ROWS = 5
};

static const double notable_share = 0.01;

static void add_cause(struct table *table, const struct profile *profile,
                      const struct barrier_cause *cause)
{
    table_add_seconds(table, cause->caused / 1e9);
    g_autofree char *error =
        g_strconcat("±", format_nanoseconds((uint64_t)cause->error).text, NULL);
    table_add_cell(table, NULL, cause->error > 0 ? error : NULL)->style = STYLE_FAINT;
    if (cause->location == NO_ID) {
        table_add_text(table, "no code stands out")->style = STYLE_FAINT;
        table_add_source(table, profile, NO_ID, 0);
    } else {
        table_add_place(table, profile, cause->location)->suffix =
            g_strdup(cause->is_asleep ? " (asleep)" : NULL);
    }
    table_add_function(table, profile, cause->callee);
    table_add_function(table, profile, cause->region->body);
}

static void fill_text(struct table *table, const struct profile *profile,
                      const struct barrier_cause *causes, uint32_t count)
{
    static const struct column opening[] = {{NULL, "Caused", COLUMN_NUMBER, 0},
                                            {NULL, "", COLUMN_NUMBER, 0},
                                            {NULL, "Last thread was in", COLUMN_FUNCTION, 0}};
    static const struct column closing[] = {{NULL, "Calling", COLUMN_FUNCTION, 2},
                                            {NULL, "Region", COLUMN_FUNCTION, 0}};
    table_add_columns(table, opening, G_N_ELEMENTS(opening));
    table_add_source_columns(table, "Line", 0);
    table_add_columns(table, closing, G_N_ELEMENTS(closing));
    for (uint32_t row = 0; row < count; row++)
        add_cause(table, profile, &causes[row]);
}

void print_barrier_causes(const struct reading *reading, const struct openmp_analysis *analysis,
                          json_t *head)
{
    static const char *const keys[] = {"caused", "caused_error", "function", "file",
                                       "line",   "callee",       "asleep",   "region"};
    uint32_t all = 0;
    g_autofree struct barrier_cause *causes =
        analysis ? find_barrier_causes(analysis, reading->view, &all) : NULL;
    uint32_t count = (uint32_t)MIN(all, reading->output.top);
    OWNED(table) *table = table_create(&reading->output);
    if (reading_is_text(reading)) {
        fill_text(table, reading->profile, causes, count);
    } else {
        table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
        for (uint32_t row = 0; row < count; row++)
            table_add_object(table, barrier_cause_json(reading->profile, &causes[row]));
    }
    if (reading_is_text(reading) && all == 0)
        terminal_wrap(&reading->output.terminal, STYLE_PLAIN, 0, "No thread waited at a barrier.");
    else
        table_print(table, g_steal_pointer(&head));
    json_decref(head);
    reading_print_rest(reading, all, "causes");
}

void print_notable_barrier_causes(const struct reading *reading,
                                  const struct openmp_analysis *analysis)
{
    uint32_t all, count = 0;
    g_autofree struct barrier_cause *causes = find_barrier_causes(analysis, reading->view, &all);
    for (uint32_t id = 0; id < all && count < MIN(reading->output.top, OVERVIEW_ROWS); id++) {
        if (causes[id].location != NO_ID &&
            causes[id].caused >= notable_share * (double)analysis->elapsed)
            causes[count++] = causes[id];
    }
    if (count == 0)
        return;
    OWNED(table) *table = table_create(&reading->output);
    fill_text(table, reading->profile, causes, count);
    table_print(table, NULL);
    putchar('\n');
}
