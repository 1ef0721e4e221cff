/* What a row of `report --by loop` says about its loop. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/loops/loops.h"
#include "cli/output/table.h"

/* NULL for the row of what lies outside loops, and in a breakdown by other keys. */
const struct loop *row_loop(const struct breakdown *breakdown, const struct breakdown_row *row);

/* "name.f90:12", or without debug information "libblas.so.3+0x1f40". */
char *describe_loop(const struct profile *profile, const struct loop *loop);

/* For a table that is too narrow for them: adds a line to `*lines`, up to a handful. */
void note_obstacles(char **lines, const struct profile *profile, const struct loop *loop);

void add_loop_columns(struct table *table);
void add_loop_cells(struct table *table, const struct breakdown *breakdown,
                    const struct breakdown_row *row);
