/* How each --by key appears: as columns for scripts, and as a label for people. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "cli/output/table.h"

/* Columns that only CSV and JSON show. */
void add_key_columns(struct table *table, const struct key_list *keys);
void add_key_cells(struct table *table, const struct breakdown *breakdown,
                   const struct breakdown_row *row);

struct key_label {
    char *name;
    char *source; /* These may be NULL. */
    const char *module;
};

struct key_label label_row(const struct breakdown *breakdown, const struct breakdown_row *row,
                           enum key key);
void key_label_deinit(struct key_label *label);
