/* The table of regions and their waits. */
#include "analysis/view/own_code.h"
#include "cli/openmp/tables.h"
#include "cli/reading/captions.h"
#include "support/array.h"
#include "support/short_names.h"

static void add_columns(struct table *table)
{
    static const struct column columns[] = {
        {"potential_gain", "Gain", COLUMN_NUMBER, 0}, {"imbalance", "Imbalance", COLUMN_NUMBER, 0},
        {"lock_wait", "Locks", COLUMN_NUMBER, 0},     {"overhead", "Overhead", COLUMN_NUMBER, 0},
        {"elapsed", "Elapsed", COLUMN_NUMBER, 0},     {"instances", "Instances", COLUMN_NUMBER, 3},
        {"threads", "Threads", COLUMN_NUMBER, 4},     {"function", "Region in", COLUMN_FUNCTION, 0},
        {"region", NULL, COLUMN_FUNCTION, 0},         {"nested", NULL, COLUMN_LABEL, 0},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    table_add_source_columns(table, "Source", 0);
    static const char *const data_keys[] = {"via", "waits", "callers"};
    table_add_data_columns(table, data_keys,
                           table->output->format == FORMAT_JSON ? G_N_ELEMENTS(data_keys) : 1);
}

/* Zero is blank in text. */
static struct cell *add_time(struct table *table, uint64_t time)
{
    return table_add_cell(table, json_nanoseconds(time),
                          time ? format_nanoseconds(time).text : NULL);
}

static json_t *json_waits(const struct profile *profile, const struct openmp_region *region)
{
    json_t *waits = json_array();
    for (uint32_t index = 0; index < region->wait_count; index++) {
        const struct openmp_wait *wait = &region->waits[index];
        json_array_append_new(
            waits, json_pack("{ss so so so so so}", "kind", openmp_wait_name(wait->kind), "file",
                             json_text(profile_file_path(profile, wait->file)), "line",
                             wait->line ? json_count(wait->line) : json_null(), "instances",
                             json_count(wait->count), "wait", json_nanoseconds(wait->wait),
                             "overhead", json_nanoseconds(wait->overhead)));
    }
    return waits;
}

static json_t *json_callers(const struct profile *profile, struct callers callers)
{
    json_t *items = json_array();
    for (const struct caller *each = callers.items; each < callers.items + callers.count; each++) {
        json_t *item =
            json_pack("{so so so}", "potential_gain", json_nanoseconds(each->loss), "elapsed",
                      json_nanoseconds(each->cost), "instances", json_count(each->calls));
        add_place_to_json(item, profile, each->location);
        json_array_append_new(items, item);
    }
    return items;
}

static char *describe_kind(const char *via, bool is_nested)
{
    g_autofree char *callee = via ? bare_function_name(via) : NULL;
    return g_strconcat(via ? " in " : "", callee ?: "", is_nested ? " (nested)" : "", NULL);
}

static void add_region(struct table *table, const struct profile *profile,
                       const struct openmp_region *region, uint64_t run_time)
{
    add_time(table, region->potential_gain)->style =
        heat_style((double)region->potential_gain / (double)MAX(run_time, 1));
    add_time(table, region->imbalance);
    add_time(table, region->lock_wait);
    add_time(table, region->overhead);
    add_time(table, region->elapsed);
    table_add_count(table, region->instances);
    table_add_count(table, region->threads);
    /* Without a line, only the body's own name tells a function's regions apart. */
    const char *body = profile->functions[region->body].name;
    struct cell *name =
        table_add_cell(table, json_text(region->function), region->line ? region->function : body);
    const char *via = region->via == NO_ID ? NULL : profile->functions[region->via].name;
    name->suffix = describe_kind(via, region->is_nested);
    table_add_text(table, body);
    table_add_flag(table, region->is_nested);
    table_add_source(table, profile, region->file, region->line);
    table_add_text(table, via);
    if (table->output->format != FORMAT_JSON)
        return;
    table_add_cell(table, json_waits(profile, region), NULL);
    table_add_cell(table, json_callers(profile, region->callers), NULL);
}

/* Ends a row that stands below its region's. */
static void finish_detail(struct table *table, const struct profile *profile, uint32_t file,
                          uint32_t line)
{
    table_add_unknown(table);
    table_add_unknown(table);
    table_add_source(table, profile, file, line);
    table_add_unknown(table);
    for (size_t cell = table->cell_count - table->column_count; cell < table->cell_count; cell++)
        table->cells[cell].style = STYLE_FAINT;
}

static void add_callers(struct table *table, const struct profile *profile,
                        const struct openmp_region *region)
{
    bool is_own = region->via != NO_ID || is_own_function(profile, region->body);
    struct caller caller;
    for (uint32_t row = 0;
         (region->callers.count > 1 || !is_own) && shown_caller(region->callers, row, &caller);
         row++) {
        const struct location *place =
            caller.location == NO_ID ? NULL : &profile->locations[caller.location];
        add_time(table, caller.loss);
        for (int column = 0; column < 3; column++)
            table_add_unknown(table);
        add_time(table, caller.cost);
        table_add_count(table, caller.calls);
        table_add_unknown(table);
        table_add_text(table, place ? profile->functions[place->function].name : "elsewhere")
            ->prefix = g_strdup("  from ");
        finish_detail(table, profile, place ? place->file : NO_ID, place ? place->line : 0);
    }
}

static void add_wait(struct table *table, const struct profile *profile,
                     const struct openmp_wait *wait, bool is_last)
{
    bool is_lock = openmp_site_is_lock(wait->kind);
    table_add_unknown(table);
    add_time(table, is_lock ? 0 : wait->wait);
    add_time(table, is_lock ? wait->wait : 0);
    add_time(table, wait->overhead);
    table_add_unknown(table);
    table_add_count(table, wait->count);
    table_add_unknown(table);
    table_add_text(table, openmp_wait_name(wait->kind))->prefix = g_strdup(is_last ? "└ " : "├ ");
    finish_detail(table, profile, wait->file, wait->line);
}

static int costliest_first(const void *left, const void *right)
{
    const struct openmp_wait *first = *(void *const *)left, *second = *(void *const *)right;
    return compare_values(second->wait + second->overhead, first->wait + first->overhead);
}

static int in_region_order(const void *left, const void *right)
{
    return compare_values(*(const uintptr_t *)left, *(const uintptr_t *)right);
}

/* The region's end and those with at least a hundredth of its waits, if it loses a thousandth of
 * the run. Returns whether --top has cut some of those. */
static bool add_waits(struct table *table, const struct profile *profile,
                      const struct openmp_region *region, uint64_t run_time)
{
    uint64_t least = (region->imbalance + region->lock_wait + region->overhead) / 100;
    if (region->wait_count < 2 || region->potential_gain < run_time / 1000)
        return false;
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    for (uint32_t index = 0; index < region->wait_count; index++) {
        struct openmp_wait *wait = &region->waits[index];
        if (index + 1 == region->wait_count || wait->wait + wait->overhead >= least)
            g_ptr_array_add(waits, wait);
    }
    bool is_cut = waits->len > table->output->top;
    if (is_cut) {
        g_ptr_array_sort(waits, costliest_first);
        g_ptr_array_set_size(waits, (int)table->output->top);
        g_ptr_array_sort(waits, in_region_order);
    }
    for (unsigned index = 0; index < waits->len; index++)
        add_wait(table, profile, waits->pdata[index], index + 1 == waits->len);
    return is_cut;
}

void print_regions(const struct reading *reading, const struct openmp_analysis *analysis,
                   json_t *head)
{
    OWNED(table) *table = table_create(&reading->output);
    add_columns(table);
    bool hides_waits = false;
    for (uint32_t index = 0; index < MIN(analysis->region_count, reading->output.top); index++) {
        const struct openmp_region *region = &analysis->regions[index];
        add_region(table, reading->profile, region, analysis->elapsed);
        if (!reading_is_text(reading))
            continue;
        hides_waits |= add_waits(table, reading->profile, region, analysis->elapsed);
        if (region->potential_gain >= analysis->elapsed / 100)
            add_callers(table, reading->profile, region);
    }
    table_print(table, head);
    reading_print_rest(reading, analysis->region_count, "regions");
    if (hides_waits && analysis->region_count <= reading->output.top)
        reading_print_remark(reading, "These are each region's longest waits; --top 0 shows more.");
}
