/* A sparse table of costs, held as columns. A row says that one thread spent so much of each metric
 * on one item. Rows may repeat an item and thread; they add up. A zeroed struct is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    METRIC_LIMIT = 48
};

struct costs {
    size_t count;
    size_t capacity;
    uint32_t *items;
    uint32_t *threads;
    uint64_t *tallies;
    uint64_t *values[METRIC_LIMIT]; /* NULL for a metric that is zero in every row. */
};

/* Adds a row of zero values and returns its index. */
size_t costs_add_row(struct costs *costs, uint32_t item, uint32_t thread, uint64_t tally);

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

/* Removes the rows of each item for which `dropped` is set. */
void costs_drop_items(struct costs *costs, const bool *dropped);

void costs_deinit(struct costs *costs);
