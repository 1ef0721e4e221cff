/* The table of `sonde diff`. CSV and JSON get every function; text only those that differ. */
#pragma once

#include "analysis/comparison/diff.h"
#include "cli/reading/reading.h"

/* Returns how many rows there are, shown or not. */
uint32_t fill_diff_table(struct table *table, const struct diff *diff);

/* "+1.20 s (+35.1%)"; NULL if they are equal. */
char *describe_change(const struct measure *measure, struct cost before, struct cost after);
enum style change_style(enum verdict verdict, struct cost before, struct cost after);
json_t *json_verdict(enum verdict verdict);
