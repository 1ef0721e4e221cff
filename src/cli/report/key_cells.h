/* How each --by key appears to scripts: as columns that only CSV and JSON show. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "cli/output/table.h"

void add_key_columns(struct table *table, const struct key_list *keys, bool with_symbol);
void add_key_cells(struct table *table, const struct breakdown *breakdown,
                   const struct breakdown_row *row, bool with_symbol);
