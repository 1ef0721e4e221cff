/* A sparse table of costs, held as columns. A row says that one thread spent so much of each metric
 * on one item. Rows may repeat an item and thread; they add up. A zeroed struct is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/id_map.h"
#include "support/cleanup.h"
#include "support/grouping.h"

enum {
    METRIC_LIMIT = 48,
    SPARE_COLUMN = METRIC_LIMIT,  /* This and the next hold what a loader passes on to the tree. */
    MASKED_COLUMN = SPARE_COLUMN, /* Of self costs: the operations that masks left out. */
    COLUMN_LIMIT = METRIC_LIMIT + 2,
};

struct costs {
    size_t count;
    size_t capacity;
    uint32_t *items;
    uint32_t *threads;
    uint64_t *tallies;
    uint64_t *values[COLUMN_LIMIT]; /* NULL for a metric that is zero in every row. */
};

/* Adds a row of zero values and returns its index. */
size_t costs_add_row(struct costs *costs, uint32_t item, uint32_t thread, uint64_t tally);

/* The row for an item and thread: `*latest` if that is the thread's, else a new one, noted there.
 */
static inline size_t costs_row_of(struct costs *costs, uint32_t *latest, uint32_t item,
                                  uint32_t thread)
{
    if (*latest == NO_ID || costs->threads[*latest] != thread)
        *latest = (uint32_t)costs_add_row(costs, item, thread, 0);
    return *latest;
}

void costs_add_column(struct costs *costs, uint32_t metric);

static inline void costs_add(struct costs *costs, size_t row, uint32_t metric, uint64_t value)
{
    if (value == 0)
        return;
    if (!costs->values[metric])
        costs_add_column(costs, metric);
    costs->values[metric][row] += value;
}

static inline uint64_t costs_value(const struct costs *costs, size_t row, uint32_t metric)
{
    return costs->values[metric] ? costs->values[metric][row] : 0;
}

uint64_t costs_total(const struct costs *costs, uint32_t metric);

/* Gives each row the item `items[item]`, one of `count`, and joins a thread's rows that then agree.
 */
void costs_map_items(struct costs *costs, const uint32_t *items, uint32_t count);

/* Removes the rows of each item for which `dropped` is set. */
void costs_drop_items(struct costs *costs, const bool *dropped);

void costs_deinit(struct costs *costs);

/* The rows of a table, grouped by their threads. A thread's rows mostly lie together, so this takes
 * little memory. */
struct row_groups {
    uint32_t *starts; /* Of each run of rows with one thread, and of what follows the last. */
    struct grouping runs;
};

/* `groups` gives each thread one below `count`, or NO_ID to leave it out. */
struct row_groups *row_groups_create(const struct costs *costs, const uint32_t *groups,
                                     uint32_t count);
void row_groups_destroy(struct row_groups *groups);
DEFINE_CLEANUP(row_groups, row_groups_destroy)

#define for_each_row(row, groups, group)                                                           \
    for_each_member (run, (groups)->runs, group)                                                   \
        for (uint32_t(row) = (groups)->starts[*run]; (row) < (groups)->starts[*run + 1]; (row)++)

/* One group's rows, as an array to free. */
uint32_t *row_groups_list(const struct row_groups *groups, uint32_t group, uint32_t *count);
