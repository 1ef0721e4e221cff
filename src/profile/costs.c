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

void costs_deinit(struct costs *costs)
{
    pages_free(costs->items, costs->capacity * sizeof(uint32_t));
    pages_free(costs->threads, costs->capacity * sizeof(uint32_t));
    pages_free(costs->tallies, costs->capacity * sizeof(uint64_t));
    for (uint32_t metric = 0; metric < METRIC_LIMIT; metric++)
        pages_free(costs->values[metric], costs->capacity * sizeof(uint64_t));
    *costs = (struct costs){0};
}
