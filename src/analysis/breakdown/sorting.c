#include "analysis/breakdown/breakdown.h"
#include "support/array.h"

/* Rows are large, and sorting them through pointers would miss the cache at every comparison. */
struct sort_key {
    uint64_t first, second, tie;
    uint32_t row;
};

static int compare_keys(const void *left_pointer, const void *right_pointer)
{
    const struct sort_key *left = left_pointer, *right = right_pointer;
    return compare_values(right->first, left->first)
               ?: compare_values(right->second, left->second)
               ?: compare_values(left->tie, right->tie);
}

void breakdown_sort(struct breakdown *breakdown, enum row_order order)
{
    bool is_by_inclusive = order == ORDER_BY_INCLUSIVE;
    struct breakdown_row *rows = breakdown->rows;
    g_autofree struct sort_key *keys = g_new(struct sort_key, breakdown->row_count);
    for (uint32_t id = 0; id < breakdown->row_count; id++) {
        uint64_t self = rows[id].self.amount, inclusive = rows[id].inclusive.amount;
        keys[id] = (struct sort_key){is_by_inclusive ? inclusive : self,
                                     is_by_inclusive ? self : inclusive,
                                     id_pair(rows[id].frame, rows[id].thread), id};
    }
    array_sort(keys, breakdown->row_count, compare_keys);
    breakdown->rows = g_new(struct breakdown_row, breakdown->row_count);
    for (uint32_t id = 0; id < breakdown->row_count; id++)
        breakdown->rows[id] = rows[keys[id].row];
    g_free(rows);
}
