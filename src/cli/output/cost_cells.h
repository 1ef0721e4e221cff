/* The cells that most tables share: costs, functions and source lines. */
#pragma once

#include "analysis/measure/cost_json.h"
#include "analysis/view/view.h"
#include "cli/output/table.h"
#include "support/units.h"

/* One cell: the amount and its share of the view's total. `mark` ("≤", "~") may be NULL. */
struct cell *table_add_cost(struct table *table, const struct view *view, struct cost cost,
                            const char *mark);

/* One cell: the sampling error of that share; unknown in a counted profile. */
struct cell *table_add_sampling_error(struct table *table, const struct view *view,
                                      struct cost cost);

/* One cell: the function's name; unknown for NO_ID. */
struct cell *table_add_function(struct table *table, const struct profile *profile,
                                uint32_t function);

/* Three columns: "file" and "line" for scripts, and "name.f90:12" under `heading` for people. */
void table_add_source_columns(struct table *table, const char *heading, unsigned optional);
struct cell *table_add_source(struct table *table, const struct profile *profile, uint32_t file,
                              uint32_t line);

/* Four cells: the location's function, which is returned, and its source. `location` may be NO_ID.
 */
struct cell *table_add_place(struct table *table, const struct profile *profile, uint32_t location);

/* A whole row, from the values under the columns' keys. Takes over `object`. */
void table_add_object(struct table *table, json_t *object);

/* "name.f90:12", "name.f90" without a line, NULL without a file. */
char *describe_source(const struct profile *profile, uint32_t file, uint32_t line);
char *describe_path_line(const char *path, uint32_t line);
