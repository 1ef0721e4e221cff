/* The tables of sonde memory. Each adds its columns and at most `limit` rows, and returns how many
 * rows there are. */
#pragma once

#include "analysis/memory/heap.h"
#include "analysis/memory/static_data.h"
#include "cli/output/table.h"

struct memory_report {
    const struct view *view;
    const struct sizes *sizes;
    const struct heap_analysis *heap; /* These two are NULL without --memory. */
    const struct static_data *statics;
    uint32_t process; /* The largest; NO_ID if the profile does not tell. */
    enum heap_amount order;
};

size_t fill_line_table(struct table *table, const struct memory_report *report, size_t limit);
size_t fill_static_table(struct table *table, const struct memory_report *report, size_t limit);
size_t fill_size_table(struct table *table, const struct memory_report *report, size_t limit);
size_t fill_time_table(struct table *table, const struct memory_report *report, size_t limit);
