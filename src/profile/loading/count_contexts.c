#include "profile/loading/count_contexts.h"

#include "support/array.h"
#include "support/parallel.h"

struct context_record {
    uint32_t thread;
    uint32_t type;
    uint32_t column;
    struct byte_reader amounts;
};

void context_records_add(struct context_records *records, struct image *image, unsigned type,
                         struct byte_reader *fields)
{
    uint32_t thread = image_counted_thread(image, bytes_number(fields), fields);
    uint64_t column = bytes_number(fields);
    if (column >= COLUMN_EVENTS + image->metric_count)
        bytes_fail(fields);
    /* Flops need their instructions too, so a reader that folds code has no use for them. */
    bool is_flops = column == COLUMN_SCALAR_FLOPS || column == COLUMN_VECTOR_FLOPS;
    if (!fields->failed && thread != NO_ID && !image->profile->wishes.skips_contexts &&
        (!is_flops || image->profile->folding == FOLD_NOTHING))
        array_append(records->records, records->count,
                     (struct context_record){thread, type, (uint32_t)column, *fields});
}

/* Until the profile has the contexts, a row's item is the image's context. The items after the last
 * of these stand for each one's merged calls. */
static size_t row_of(struct context_records *records, const struct context_record *record,
                     uint32_t id)
{
    uint32_t item =
        record->type == RECORD_MERGED_COSTS ? records->definitions->context_count + id : id;
    return costs_row_of(&records->image->profile->stack_costs, &records->rows[item], item,
                        record->thread);
}

static void add_amount(struct context_records *records, const struct context_record *record,
                       uint32_t id, uint64_t amount)
{
    struct costs *costs = &records->image->profile->stack_costs;
    if (record->column == COLUMN_CALLS) {
        size_t row = row_of(records, record, id);
        costs->tallies[row] += amount;
        return;
    }
    /* What a folded call cost is in its ancestor already. */
    if (records->definitions->contexts[id].continues_in != id)
        return;
    size_t row = row_of(records, record, id);
    if (record->column >= COLUMN_EVENTS)
        costs_add(costs, row, records->image->metrics[record->column - COLUMN_EVENTS], amount);
    else
        costs_add(costs, row, FLOPS_COLUMN, amount);
    if (record->column == COLUMN_VECTOR_FLOPS)
        costs_add(costs, row, VECTOR_FLOPS_COLUMN, amount);
}

static void add_amounts(struct context_records *records, struct context_record *record)
{
    struct byte_reader *fields = &record->amounts;
    bool is_dense = record->type == RECORD_FIRST_COSTS;
    for (uint64_t id = is_dense ? bytes_number(fields) - 1 : 0; bytes_left(fields) > 0;) {
        id += is_dense ? 1 : (uint64_t)bytes_signed(fields);
        uint64_t amount = (uint64_t)bytes_signed(fields);
        if (id == 0 || id >= records->definitions->context_count || fields->failed)
            return;
        if (amount != 0)
            add_amount(records, record, (uint32_t)id, amount);
    }
}

static int compare_threads(const void *left_pointer, const void *right_pointer)
{
    const struct context_record *left = left_pointer, *right = right_pointer;
    return compare_values(left->thread, right->thread)
               ?: compare_values(left->amounts.next, right->amounts.next);
}

static void sum_records(void *item, void *unused)
{
    (void)unused;
    struct context_records *records = item;
    records->rows = id_array_create(2 * (size_t)records->definitions->context_count);
    array_sort(records->records, records->count, compare_threads);
    for (uint32_t index = 0; index < records->count; index++)
        add_amounts(records, &records->records[index]);
    g_clear_pointer(&records->rows, g_free);
    g_clear_pointer(&records->records, g_free);
}

void context_records_start(struct context_records *records, const struct image *image,
                           const struct count_definitions *definitions)
{
    records->image = image;
    records->definitions = definitions;
    records->first_row = image->profile->stack_costs.count;
    if (records->count > 0)
        records->summing = parallel_start_one(records, sum_records, NULL);
}

/* By the image's context: the profile's. */
static uint32_t *add_contexts(struct profile *profile, const struct count_definitions *definitions,
                              struct count_costs *costs)
{
    /* The first image's contexts need no look-up. */
    uint32_t (*add)(struct profile *, struct context) =
        profile->context_count > 0 ? profile_intern_context : profile_add_context;
    uint32_t count = definitions->context_count, *ids = id_array_create(count);
    g_autofree uint32_t *edges = id_array_create(definitions->counter_count);
    for (uint32_t id = 1; id < count; id++) {
        uint32_t later = definitions->contexts[MIN(id + PREFETCH_LEAD, count - 1)].edge;
        if (edges[later] == NO_ID) {
            count_costs_prefetch(costs, definitions->counters[later].site);
            count_costs_prefetch(costs, definitions->counters[later].target);
        }
        const struct counted_context *own = &definitions->contexts[id];
        const struct counter_definition *call = &definitions->counters[own->edge];
        if (edges[own->edge] == NO_ID)
            edges[own->edge] = own->parent == 0 ? count_costs_location(costs, call->target)
                                                : count_costs_edge(costs, call->site, call->target);
        if (!profile->wishes.skips_contexts)
            ids[id] = add(profile, (struct context){ids[own->parent], {edges[own->edge]}});
    }
    return ids;
}

void context_records_finish(struct context_records *records, struct count_costs *costs)
{
    struct profile *profile = records->image->profile;
    if (!records->summing && !profile->wishes.skips_contexts)
        return;
    g_autofree uint32_t *ids = add_contexts(profile, records->definitions, costs);
    g_clear_pointer(&records->summing, parallel_finish);
    uint32_t count = records->definitions->context_count;
    for (size_t row = records->first_row; row < profile->stack_costs.count; row++) {
        uint32_t *item = &profile->stack_costs.items[row];
        profile->is_tree_estimated |= *item >= count;
        *item =
            *item < count
                ? ids[*item]
                : profile_intern_context(profile, (struct context){ids[*item - count], {NO_ID}});
    }
}
