#include "profile/loading/load_memory.h"

#include <math.h>

#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "profile/naming/variables.h"
#include "recording/keeper_link.h"
#include "support/array.h"
#include "symbols/routines.h"

#define ATTACHMENT "memory"

const char *const heap_metric_names[HEAP_METRIC_COUNT] = {
    [HEAP_PEAK] = METRIC_PEAK,          [HEAP_ALLOCATED] = "allocated",
    [HEAP_ALLOCATIONS] = "allocations", [HEAP_TEMPORARIES] = "temporaries",
    [HEAP_UNFREED] = "unfreed",
};

struct process_memory {
    struct footprint footprint;
    struct process_heap *heap;
};

static void destroy_process_memory(void *argument)
{
    struct process_memory *memory = argument;
    for (uint32_t index = 0; memory->heap && index < memory->heap->stack_count; index++)
        g_free(memory->heap->stacks[index].live);
    if (memory->heap) {
        g_free(memory->heap->stacks);
        g_free(memory->heap->modules);
    }
    g_free(memory->heap);
    g_free(memory);
}

static struct process_memory *find_memory(const struct profile *profile, uint32_t process)
{
    GHashTable *all = profile_attachment(profile, ATTACHMENT);
    return all ? g_hash_table_lookup(all, GUINT_TO_POINTER(process)) : NULL;
}

const struct footprint *process_footprint(const struct profile *profile, uint32_t process)
{
    const struct process_memory *memory = find_memory(profile, process);
    return memory && memory->footprint.peak_resident ? &memory->footprint : NULL;
}

const struct process_heap *process_heap(const struct profile *profile, uint32_t process)
{
    const struct process_memory *memory = find_memory(profile, process);
    return memory ? memory->heap : NULL;
}

bool is_heap_metric(const char *name)
{
    for (int amount = 0; name && amount < HEAP_METRIC_COUNT; amount++) {
        if (g_ascii_strcasecmp(name, heap_metric_names[amount]) == 0)
            return true;
    }
    return false;
}

uint64_t heap_error(uint64_t variance)
{
    return (uint64_t)(3 * sqrt((double)variance));
}

static struct process_memory *memory_of(struct profile *profile, uint32_t process)
{
    if (!profile_attachment(profile, ATTACHMENT))
        profile_attach(profile, ATTACHMENT,
                       g_hash_table_new_full(NULL, NULL, NULL, destroy_process_memory),
                       (GDestroyNotify)g_hash_table_unref);
    if (!find_memory(profile, process))
        g_hash_table_insert(profile_attachment(profile, ATTACHMENT), GUINT_TO_POINTER(process),
                            g_new0(struct process_memory, 1));
    return find_memory(profile, process);
}

void set_process_footprint(struct profile *profile, uint32_t process,
                           const struct footprint *footprint)
{
    memory_of(profile, process)->footprint = *footprint;
}

static struct process_heap *heap_of(struct image *image)
{
    struct process_memory *memory = memory_of(image->profile, image->process);
    memory->heap = memory->heap ?: g_new0(struct process_heap, 1);
    return memory->heap;
}

/* By thread and stack, the index of the row that a later one replaces. */
static struct id_map **rows_of(struct image *image)
{
    return (struct id_map **)&image->family_state[RECORD_FAMILY_MEMORY / RECORD_FAMILY_SIZE];
}

static void read_footprint(struct image *image, struct byte_reader *fields)
{
    struct footprint footprint;
    footprint.peak_resident = bytes_number(fields);
    footprint.bytes_read = bytes_number(fields);
    footprint.bytes_written = bytes_number(fields);
    curve_read(&footprint.resident, fields);
    if (!fields->failed)
        set_process_footprint(image->profile, image->process, &footprint);
}

static void read_heap(struct image *image, struct byte_reader *fields)
{
    uint64_t peak_time = bytes_number(fields);
    uint64_t gap = bytes_number(fields);
    struct size_curve live;
    curve_read(&live, fields);
    if (fields->failed)
        return;
    struct process_heap *heap = heap_of(image);
    heap->peak_time = peak_time;
    heap->gap = gap;
    heap->live = live;
}

static void read_heap_stack(struct image *image, uint64_t width, struct byte_reader *fields)
{
    struct heap_stack row = {.thread = image_thread(image, bytes_number(fields), 0, fields)};
    uint64_t stack = bytes_number(fields);
    row.node = image_stack(image, stack, fields);
    for (uint64_t amount = 0; amount < width && !fields->failed; amount++) {
        uint64_t value = bytes_number(fields);
        if (amount < HEAP_AMOUNT_COUNT)
            row.amounts[amount] = value;
    }
    g_autofree struct size_curve *live = bytes_number(fields) ? g_new(struct size_curve, 1) : NULL;
    if (live)
        curve_read(live, fields);
    if (row.node == NO_ID)
        bytes_fail(fields);
    if (fields->failed)
        return;
    row.live = g_steal_pointer(&live);
    struct process_heap *heap = heap_of(image);
    uint32_t index =
        id_map_intern(*rows_of(image), id_pair(row.thread, (uint32_t)stack), heap->stack_count);
    if (index == heap->stack_count)
        array_append(heap->stacks, heap->stack_count, (struct heap_stack){0});
    g_free(heap->stacks[index].live);
    heap->stacks[index] = row;
}

static void read_heap_stacks(struct image *image, struct byte_reader *fields)
{
    *rows_of(image) = *rows_of(image) ?: g_new0(struct id_map, 1);
    uint64_t width = bytes_number(fields);
    while (bytes_left(fields) > 0)
        read_heap_stack(image, width, fields);
}

static void read_memory_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    if (profile_is_cut(image->profile))
        return;
    if (type == RECORD_FOOTPRINT)
        read_footprint(image, fields);
    else if ((type == RECORD_HEAP || type == RECORD_HEAP_STACKS) &&
             !profile_is_sampled(image->profile))
        bytes_fail(fields);
    else if (type == RECORD_HEAP)
        read_heap(image, fields);
    else if (type == RECORD_HEAP_STACKS)
        read_heap_stacks(image, fields);
}

static bool intern_heap_metrics(struct profile *profile, uint32_t metrics[HEAP_METRIC_COUNT])
{
    for (int amount = 0; amount < HEAP_METRIC_COUNT; amount++) {
        bool is_count = amount == HEAP_ALLOCATIONS || amount == HEAP_TEMPORARIES;
        metrics[amount] = profile_intern_metric(profile, heap_metric_names[amount],
                                                is_count ? "allocations" : UNIT_BYTES);
        if (metrics[amount] == NO_ID)
            return false;
        profile->metrics[metrics[amount]].kind = METRIC_COUNTED;
    }
    return true;
}

static void add_costs(struct profile *profile, struct process_heap *heap)
{
    uint32_t metrics[HEAP_METRIC_COUNT];
    if (!intern_heap_metrics(profile, metrics))
        return;
    for (struct heap_stack *stack = heap->stacks; stack < heap->stacks + heap->stack_count;
         stack++) {
        stack->node = openmp_tidy_stack(profile, stack->node, ACTIVITY_WORKING, true);
        size_t row = costs_add_row(&profile->stack_costs, stack->node, stack->thread, 0);
        for (int amount = 0; amount < HEAP_METRIC_COUNT; amount++)
            costs_add(&profile->stack_costs, row, metrics[amount], stack->amounts[amount]);
    }
}

static void list_modules(struct image *image, struct process_heap *heap)
{
    for (uint32_t id = 1; id <= image->modules.count; id++) {
        uint32_t found = id_map_find(&image->modules, id);
        const struct module *module = found == NO_ID ? NULL : &image->profile->modules[found];
        bool is_library = module && module->kind == MODULE_FILE && !is_system_path(module->path) &&
                          !is_sonde_library(module->name);
        if (is_library || (module && module->kind == MODULE_PROGRAM)) {
            array_append(heap->modules, heap->module_count, found);
            profile_want_variables(image->profile, found);
        }
    }
}

static void finish_memory(struct image *image)
{
    if (!*rows_of(image))
        return;
    add_costs(image->profile, heap_of(image));
    list_modules(image, heap_of(image));
    id_map_deinit(*rows_of(image));
    g_free(*rows_of(image));
}

const struct family_loader memory_loader = {.read = read_memory_record, .finish = finish_memory};
