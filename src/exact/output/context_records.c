#include "exact/output/context_records.h"

#include "base/pages.h"
#include "exact/counting/calls.h"
#include "exact/output/phase_records.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"

enum {
    /* Past the limit, a context is kept if it has one part in so many of a collection. */
    HOT_FRACTION = 1000,
    /* Each column is a pass over the tallies, and so many stay in the processor's cache. */
    SLICE_LENGTH = 1024,
    /* A row with an id takes about so many bytes more than an amount alone. */
    ID_SIZE = 2,
};

_Static_assert(COLUMN_EVENTS + EVENT_LIMIT <= 32, "A row has a bit for each column.");

struct row {
    uint64_t *amounts;
    uint32_t id;      /* In the file. */
    uint32_t columns; /* Those whose amounts are not zero. */
};

/* Some of the contexts of a slice. */
struct rows {
    struct row all[SLICE_LENGTH];
    uint32_t count;
    uint32_t columns;
};

struct writing {
    struct context_records *records;
    struct descriptions *descriptions;
    struct record_buffer *buffer;
    struct thread *thread;
    const uint32_t *first, *end; /* The nodes at hand. */
    uint32_t first_new;          /* The ids from here on are described among them. */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `id` is a name that it declares. */
#define for_each_node(id, writing)                                                                 \
    for (const uint32_t *id = (writing)->first; id < (writing)->end; id++)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t *amounts_of(const struct writing *writing, uint32_t id)
{
    return writing->thread->contexts.by_node[id]->amounts;
}

static bool is_call(uint32_t id)
{
    return key_kind(nodes[id].key) == KEY_CALL;
}

static struct edge *edge_into(uint32_t id)
{
    return edge_of_key(nodes[id].key);
}

static void move_amounts(uint64_t *from, uint64_t *to, unsigned first, unsigned end)
{
    for (unsigned column = first; column < end; column++) {
        to[column] += from[column];
        from[column] = 0;
    }
}

static void add_to_edge(struct thread *thread, struct edge *edge, const uint64_t *amounts)
{
    uint64_t *row = &thread->counters[edge_counters(edge)];
    for (unsigned event = 0; event < event_count; event++)
        row[event] += amounts[COLUMN_EVENTS + event];
}

/* A node comes before its children and the calls that are folded into it, so its amounts are still
 * inclusive when they are read. A folded call keeps its events. Returns whether all are kept. */
static bool subtract_callees(const struct writing *writing)
{
    const struct context_counts *counts = &writing->thread->contexts;
    bool are_all_kept = true;
    for_each_node(id, writing)
    {
        tally_prefetch(counts, &counts->active, (size_t)(id - writing->first) + FETCH_DISTANCE);
        const struct node *node = &nodes[*id];
        are_all_kept &= node->is_kept;
        if (!is_call(*id) && key_kind(node->key) != KEY_HANDOVER)
            continue;
        uint64_t *own = amounts_of(writing, *id);
        if (is_call(*id) && edge_into(*id)->site.module)
            add_to_edge(writing->thread, edge_into(*id), own);
        uint64_t *parent = amounts_of(writing, node->parent);
        uint64_t *context = amounts_of(writing, node->context);
        for (unsigned column = COLUMN_EVENTS; column < column_count(); column++) {
            parent[column] -= own[column];
            if (context != own)
                context[column] += own[column];
        }
        if (context != own)
            move_amounts(own, context, COLUMN_SCALAR_FLOPS, COLUMN_EVENTS);
    }
    return are_all_kept;
}

/* The start of a stack has no ancestor to be merged into. */
static void keep_hot_contexts(const struct writing *writing)
{
    const unsigned column = COLUMN_EVENTS + EVENT_INSTRUCTIONS;
    const uint64_t total = -amounts_of(writing, ROOT_NODE)[column];
    for_each_node(id, writing)
    {
        const struct node *node = &nodes[*id];
        if (node->is_kept || !is_call(*id) || node->context != *id)
            continue;
        if (node->parent == ROOT_NODE)
            nodes[*id].is_kept = true;
        else if (amounts_of(writing, *id)[column] > total / HOT_FRACTION)
            context_keep(*id);
    }
}

static bool is_written(uint32_t id)
{
    return is_call(id) && nodes[id].is_kept;
}

static void name_new_contexts(const struct writing *writing)
{
    struct context_records *records = writing->records;
    for_each_node(id, writing)
    {
        const struct node *node = &nodes[*id];
        if (node->is_kept && key_kind(node->key) == KEY_COUNTER)
            describe_counter(writing->descriptions, writing->buffer, key_number(node->key));
        if (!is_written(*id) || records->ids[*id] != 0)
            continue;
        records->ids[*id] = ++records->count;
        struct edge *edge = edge_into(*id);
        if (edge->site.module)
            describe_counter(writing->descriptions, writing->buffer, edge_counters(edge));
        else
            describe_module(writing->descriptions, writing->buffer, edge->target.module);
    }
    describe_waiting_counters(writing->descriptions, writing->buffer);
}

static void put_new_contexts(const struct writing *writing)
{
    struct record_buffer *buffer = writing->buffer;
    const uint32_t *ids = writing->records->ids;
    record_begin(buffer, RECORD_CONTEXTS);
    uint64_t last_counter = 0;
    for_each_node(id, writing)
    {
        if (ids[*id] < writing->first_new)
            continue;
        const struct node *node = &nodes[*id];
        struct edge *edge = edge_into(*id);
        if (!edge->site.module) {
            record_put_number(buffer, 0);
            put_place(buffer, edge->target);
            continue;
        }
        bool is_folded = node->context != *id;
        uint64_t counter = counters_base() + edge_counters(edge);
        record_put_number(buffer, 2 * (ids[*id] - ids[node->parent]) + is_folded);
        record_put_signed(buffer, (int64_t)(counter - last_counter));
        if (is_folded)
            record_put_number(buffer, ids[*id] - ids[node->context]);
        last_counter = counter;
    }
    record_end(buffer);
}

static void begin_amounts(const struct writing *writing, unsigned type, uint32_t column)
{
    record_begin(writing->buffer, type);
    record_put_number(writing->buffer, thread_in_phase(writing->thread));
    record_put_number(writing->buffer, column);
}

/* Lists the contexts at hand whose ids are from `low` to before `high`. */
static void list_rows(const struct writing *writing, uint32_t low, uint32_t high, struct rows *rows)
{
    const unsigned end = column_count();
    rows->count = rows->columns = 0;
    for_each_node(id, writing)
    {
        struct row row = {amounts_of(writing, *id), writing->records->ids[*id], 0};
        if (row.id < low || row.id >= high)
            continue;
        for (unsigned column = 0; column < end; column++)
            row.columns |= (uint32_t)(row.amounts[column] != 0) << column;
        rows->columns |= row.columns;
        rows->all[rows->count++] = row;
    }
}

static bool is_dense(const struct rows *rows, unsigned column)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < rows->count; index++)
        count += rows->all[index].columns >> column & 1;
    return ID_SIZE * count > rows->count - count;
}

/* For rows whose ids count up. This and the next take the amounts that they write. */
static void put_first_costs(const struct writing *writing, const struct rows *rows, unsigned column)
{
    begin_amounts(writing, RECORD_FIRST_COSTS, column);
    record_put_number(writing->buffer, rows->all->id);
    for (const struct row *row = rows->all; row < rows->all + rows->count; row++) {
        record_put_signed(writing->buffer, (int64_t)row->amounts[column]);
        row->amounts[column] = 0;
    }
    record_end(writing->buffer);
}

static void put_costs(const struct writing *writing, const struct rows *rows, unsigned type,
                      unsigned column)
{
    if (!(rows->columns >> column & 1))
        return;
    begin_amounts(writing, type, column);
    uint32_t last = 0;
    for (const struct row *row = rows->all; row < rows->all + rows->count; row++) {
        if (!(row->columns >> column & 1))
            continue;
        record_put_signed(writing->buffer, (int64_t)row->id - last);
        record_put_signed(writing->buffer, (int64_t)row->amounts[column]);
        row->amounts[column] = 0;
        last = row->id;
    }
    record_end(writing->buffer);
}

/* Most contexts run in only one collection, and so never need their id written. */
static void put_new_costs(const struct writing *writing)
{
    struct rows rows;
    list_rows(writing, writing->first_new, UINT32_MAX, &rows);
    for (unsigned column = 0; column < column_count(); column++) {
        if (rows.columns >> column & 1 && !settings.dump_writer && is_dense(&rows, column))
            put_first_costs(writing, &rows, column);
        else
            put_costs(writing, &rows, RECORD_CONTEXT_COSTS, column);
    }
}

/* Of the contexts that have been described before. Returns the size. */
static size_t put_known_costs(const struct writing *writing, unsigned type, unsigned first_column)
{
    const size_t size_before = writing->buffer->size;
    struct rows rows;
    list_rows(writing, 1, writing->first_new, &rows);
    for (unsigned column = first_column; column < column_count(); column++)
        put_costs(writing, &rows, type, column);
    return writing->buffer->size - size_before;
}

static void put_shares(const struct writing *writing)
{
    begin_amounts(writing, RECORD_SHARES, 0);
    uint64_t last = 0;
    for_each_node(id, writing)
    {
        const struct node *node = &nodes[*id];
        uint64_t amount = amounts_of(writing, *id)[COLUMN_CALLS];
        if (key_kind(node->key) != KEY_COUNTER || !node->is_kept || amount == 0)
            continue;
        uint64_t share = ((uint64_t)writing->records->ids[node->parent] << COUNTER_ID_BITS) +
                         counters_base() + key_number(node->key);
        record_put_signed(writing->buffer, (int64_t)(share - last));
        record_put_signed(writing->buffer, (int64_t)amount);
        last = share;
    }
    record_end(writing->buffer);
}

/* Moves the costs of each context that is not kept to its nearest ancestor that is. */
static bool merge_cold_contexts(const struct writing *writing)
{
    bool has_merged = false;
    for (const uint32_t *next = writing->end; next > writing->first;) {
        const uint32_t id = *--next;
        has_merged |= !nodes[id].is_kept && (is_call(id) || key_kind(nodes[id].key) == KEY_COUNTER);
        if (!nodes[id].is_kept && is_call(id) && nodes[id].context == id) {
            move_amounts(amounts_of(writing, id), amounts_of(writing, nodes[id].parent),
                         COLUMN_CALLS + 1, column_count());
        }
    }
    return has_merged;
}

static size_t put_slice(const struct writing *slice)
{
    name_new_contexts(slice);
    if (slice->records->count >= slice->first_new) {
        put_new_contexts(slice);
        put_new_costs(slice);
    }
    if (settings.dump_writer)
        put_shares(slice);
    return put_known_costs(slice, RECORD_CONTEXT_COSTS, 0);
}

static size_t put_merged_slice(const struct writing *slice)
{
    return put_known_costs(slice, RECORD_MERGED_COSTS, COLUMN_CALLS + 1);
}

static size_t put_in_slices(const struct writing *writing, size_t (*put)(const struct writing *))
{
    size_t size = 0;
    for (struct writing slice = *writing; slice.first < writing->end; slice.first = slice.end) {
        slice.end =
            writing->end - slice.first > SLICE_LENGTH ? slice.first + SLICE_LENGTH : writing->end;
        slice.first_new = writing->records->count + 1;
        size += put(&slice);
    }
    return size;
}

static size_t put_tree(const struct writing *writing, bool are_all_kept)
{
    if (!are_all_kept)
        keep_hot_contexts(writing);
    size_t size = put_in_slices(writing, put_slice);
    if (!are_all_kept && merge_cold_contexts(writing)) {
        writing->records->has_merged = true;
        size += put_in_slices(writing, put_merged_slice);
    }
    return size;
}

size_t context_records_put(struct context_records *records, struct descriptions *descriptions,
                           struct record_buffer *buffer, struct thread *thread)
{
    if (!records->ids)
        records->ids = must_map(node_capacity() * sizeof *records->ids);
    tallies_list_active(&thread->contexts);
    const struct node_list *active = &thread->contexts.active;
    const struct writing writing = {
        records, descriptions,           buffer,
        thread,  .first = active->nodes, .end = active->nodes + active->count};
    const bool are_all_kept = subtract_callees(&writing);
    return settings.keeps_contexts ? put_tree(&writing, are_all_kept) : 0;
}

void context_records_deinit(struct context_records *records)
{
    pages_free(records->ids, node_capacity() * sizeof *records->ids);
}
