#include "analysis/memory/heap.h"
#include "analysis/memory/static_data.h"
#include "formats/html/sections.h"

enum {
    MOST_LINES = 500
};

static json_t *pack_steps(const struct size_steps *steps)
{
    json_t *sizes = json_array();
    for (uint32_t step = 0; step < TIME_STEPS; step++)
        json_array_append_new(sizes, json_count(steps->sizes[step]));
    return sizes;
}

static json_t *pack_amounts(json_t *item, const struct heap_line *line)
{
    for (int amount = 0; amount < HEAP_METRIC_COUNT; amount++)
        json_object_set_new(item, heap_metric_names[amount], json_count(line->amounts[amount]));
    json_object_set_new(item, "touched", json_count(heap_touched(line)));
    return item;
}

/* A line is worth its room if it has a thousandth of some amount. */
static bool is_notable(const struct heap_line *line, const struct heap_line *total)
{
    for (int amount = 0; amount < HEAP_METRIC_COUNT; amount++) {
        if (line->amounts[amount] > total->amounts[amount] / 1000)
            return true;
    }
    return false;
}

static json_t *pack_lines(struct page *page, const struct view *view,
                          const struct heap_analysis *heap)
{
    json_t *lines = json_array();
    for (uint32_t index = 0; index < heap->line_count; index++) {
        const struct heap_line *line = &heap->lines[index];
        if (index >= MOST_LINES && !is_notable(line, &heap->total))
            continue;
        json_t *item = pack_amounts(pack_location(view, line->location), line);
        json_object_set_new(item, "variable", json_text(line->variable));
        json_object_set_new(item, "error",
                            json_count(heap_error(line->amounts[HEAP_PEAK_VARIANCE])));
        json_object_set_new(item, "hasEstimatedCalls",
                            json_boolean(line->amounts[HEAP_ALLOCATIONS_VARIANCE] > 0));
        json_object_set_new(item, "live", pack_steps(&line->live));
        json_array_append_new(lines, item);
    }
    if (json_array_size(lines) < heap->line_count)
        page_note_pruning(page, "The lines that allocate least are left out. All: sonde memory");
    return lines;
}

static json_t *pack_heap(struct page *page, const struct view *view,
                         const struct heap_analysis *heap)
{
    json_t *data = pack_amounts(json_object(), &heap->total);
    json_object_set_new(data, "error", json_count(heap->peak_error));
    json_object_set_new(data, "lines", pack_lines(page, view, heap));
    OWNED(static_data) *statics = static_data_create(view->profile, heap->process);
    json_object_set_new(data, "staticSize", json_count(statics->size));
    json_t *arrays = add_member(data, "staticArrays", json_array());
    for (uint32_t index = 0; index < MIN(statics->large_count, MOST_LINES); index++) {
        const struct static_variable *each = statics->large[index];
        json_array_append_new(
            arrays, json_pack("{so so so so si}", "size", json_count(variable_size(each)), "name",
                              json_text(each->name), "scope", json_text(each->scope), "path",
                              json_text(each->file), "line", each->line));
    }
    return data;
}

static json_t *pack_sizes(struct page *page, const struct profile *profile,
                          const struct sizes *sizes)
{
    const struct process_size *rows = sizes->rows;
    json_t *table = json_object();
    set_column(page, table, "rank", sizes->count,
               page_id(profile->processes[rows[row].process].rank));
    set_column(page, table, "pid", sizes->count, profile->processes[rows[row].process].pid);
    set_column(page, table, "resident", sizes->count, rows[row].peak_resident);
    set_column(page, table, "heap", sizes->count, rows[row].peak_heap);
    set_column(page, table, "read", sizes->count, rows[row].bytes_read);
    set_column(page, table, "written", sizes->count, rows[row].bytes_written);
    return table;
}

json_t *pack_memory(struct page *page, const struct view *view)
{
    const struct profile *profile = view->profile;
    OWNED(sizes) *sizes = sizes_create(view);
    OWNED(heap_analysis) *heap = heap_analyse(view);
    uint32_t largest = largest_process(sizes, heap);
    if (largest == NO_ID)
        return json_null();
    struct size_history history = size_history_of(profile, largest);
    return json_pack("{so so so so so so so}", "sizes", pack_sizes(page, profile, sizes),
                     "bytesWarning", json_text(sizes->bytes_warning), "rank",
                     json_integer(page_id(profile->processes[largest].rank)), "step",
                     json_count(step_end(&profile->processes[largest], 0)), "residentSteps",
                     pack_steps(&history.resident), "heapSteps", pack_steps(&history.heap), "heap",
                     heap ? pack_heap(page, view, heap) : json_null());
}
