#include "profile/costs.h"

#include <glib.h>

#include "base/pages.h"

enum {
    FIRST_CAPACITY = 4096
};

/* Pages rather than the heap: they grow without a copy, and come zeroed without being touched. */
static void *resize_column(void *column, size_t width, size_t old_capacity, size_t capacity)
{
    column = pages_resize(column, width * old_capacity, width * capacity);
    if (!column)
        g_error("out of memory for %zu rows of costs", capacity);
    return column;
}

static void grow(struct costs *costs)
{
    size_t old = costs->capacity;
    size_t capacity = old ? 2 * old : FIRST_CAPACITY;
    costs->items = resize_column(costs->items, sizeof(uint32_t), old, capacity);
    costs->threads = resize_column(costs->threads, sizeof(uint32_t), old, capacity);
    costs->tallies = resize_column(costs->tallies, sizeof(uint64_t), old, capacity);
    for (uint32_t metric = 0; metric < METRIC_LIMIT; metric++) {
        if (costs->values[metric])
            costs->values[metric] =
                resize_column(costs->values[metric], sizeof(uint64_t), old, capacity);
    }
    costs->capacity = capacity;
}

size_t costs_add_row(struct costs *costs, uint32_t item, uint32_t thread, uint64_t tally)
{
    if (costs->count == costs->capacity)
        grow(costs);
    costs->items[costs->count] = item;
    costs->threads[costs->count] = thread;
    if (tally)
        costs->tallies[costs->count] = tally;
    return costs->count++;
}

void costs_add_column(struct costs *costs, uint32_t metric)
{
    costs->values[metric] = resize_column(NULL, sizeof(uint64_t), 0, costs->capacity);
}

/* Rows past the last must stay zero, since adding one does not clear it. */
static void move_value(uint64_t *column, size_t from, size_t to)
{
    if (column) {
        column[to] = column[from];
        column[from] = 0;
    }
}

void costs_drop_items(struct costs *costs, const bool *dropped)
{
    for (size_t row = costs->count; row-- > 0;) {
        if (!dropped[costs->items[row]])
            continue;
        size_t last = --costs->count;
        costs->items[row] = costs->items[last];
        costs->threads[row] = costs->threads[last];
        move_value(costs->tallies, last, row);
        for (uint32_t metric = 0; metric < METRIC_LIMIT; metric++)
            move_value(costs->values[metric], last, row);
    }
}

void costs_deinit(struct costs *costs)
{
    pages_free(costs->items, costs->capacity * sizeof(uint32_t));
    pages_free(costs->threads, costs->capacity * sizeof(uint32_t));
    pages_free(costs->tallies, costs->capacity * sizeof(uint64_t));
    for (uint32_t metric = 0; metric < METRIC_LIMIT; metric++)
        pages_free(costs->values[metric], costs->capacity * sizeof(uint64_t));
    *costs = (struct costs){0};
}
