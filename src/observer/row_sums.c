#include "observer/row_sums.h"

#include <string.h>

struct row_sum {
    uint64_t slice;
    struct row_place place;
    struct row_amount amount;
};

static guint hash_row(const void *key)
{
    const struct row_sum *row = key;
    guint hash = (row->place.stack * 31 + row->place.thread) * 31 + row->place.region;
    return (hash * 31 + row->place.phase) * 1021 + (guint)row->slice;
}

static gboolean equal_rows(const void *left, const void *right)
{
    const struct row_sum *first = left, *second = right;
    return first->slice == second->slice &&
           memcmp(&first->place, &second->place, sizeof first->place) == 0;
}

void row_sums_init(struct row_sums *sums)
{
    *sums = (struct row_sums){g_hash_table_new_full(hash_row, equal_rows, g_free, NULL), 0};
}

void row_sums_deinit(struct row_sums *sums)
{
    g_hash_table_unref(sums->rows);
}

static void add_row(struct row_sums *sums, struct row_sum addition)
{
    struct row_sum *row = g_hash_table_lookup(sums->rows, &addition);
    if (!row) {
        row = g_new(struct row_sum, 1);
        *row = addition;
        g_hash_table_add(sums->rows, row);
        return;
    }
    row->amount.samples += addition.amount.samples;
    row->amount.value += addition.amount.value;
    row->amount.waited += addition.amount.waited;
}

static uint64_t take_share(uint64_t *amount, double share)
{
    uint64_t part = (uint64_t)(share * (double)*amount);
    *amount -= part;
    return part;
}

void row_sums_add(struct row_sums *sums, struct row_place place, struct row_amount amount,
                  uint64_t start, uint64_t end)
{
    uint64_t index = grid_index(start, sums->shift);
    for (uint64_t edge; (edge = grid_time(index + 1, sums->shift)) < end; start = edge, index++) {
        double share = (double)(edge - start) / (double)(end - start);
        struct row_amount part = {take_share(&amount.samples, share),
                                  take_share(&amount.value, share),
                                  take_share(&amount.waited, share)};
        add_row(sums, (struct row_sum){slice_on_grid(index, sums->shift), place, part});
    }
    uint64_t slice = end ? slice_on_grid(index, sums->shift) : NO_SLICE;
    add_row(sums, (struct row_sum){slice, place, amount});
}

void row_sums_widen(struct row_sums *sums, unsigned shift)
{
    if (shift <= sums->shift)
        return;
    struct row_sums narrow = *sums;
    row_sums_init(sums);
    sums->shift = shift;
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, narrow.rows);
    for (void *key; g_hash_table_iter_next(&rows, &key, NULL);) {
        struct row_sum row = *(struct row_sum *)key;
        if (row.slice != NO_SLICE)
            row.slice = slice_on_grid(row.slice >> shift >> 1, shift);
        add_row(sums, row);
    }
    row_sums_deinit(&narrow);
}

void row_sums_put(const struct row_sums *sums, struct record_buffer *out)
{
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, sums->rows);
    for (void *key; g_hash_table_iter_next(&rows, &key, NULL);) {
        const struct row_sum *row = key;
        const struct row_place *place = &row->place;
        record_put_number(out, place->thread);
        if (place->tid)
            record_put_number(out, place->tid);
        const uint64_t fields[] = {place->stack,      place->kind,         place->activity,
                                   place->region,     row->amount.samples, row->amount.value,
                                   row->amount.waited};
        for (size_t index = 0; index < G_N_ELEMENTS(fields); index++)
            record_put_number(out, fields[index]);
        record_put_period(out, (struct period){place->phase, row->slice});
    }
}
