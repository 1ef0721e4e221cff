/* The table of `sonde report`. CSV and JSON get one flat row per combination of the keys;
 * text nests each key's rows below the previous key's. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "cli/output/table.h"

struct report_options {
    struct key_list keys;
    bool sorts_by_inclusive;
};

struct report_result {
    uint32_t row_count; /* At the top level, shown or not. */
    bool hides_nested_rows;
    bool shows_estimates;
    bool shows_bounds;
    char *obstacles; /* Lines about the first loops that have some, to be freed; or NULL. */
    char *growth;    /* A sentence about rows of time, to be freed; or NULL. */
};

struct report_result fill_report_table(struct table *table, const struct view *view,
                                       const struct report_options *options);
