/* Fits a table to the terminal. */
#pragma once

#include "cli/output/table.h"

void table_print_text(const struct table *table);

/* How wide the text of the last column can be without being cut. */
unsigned table_room_in_last_column(const struct table *table);

/* The fullest form of a printable function name that fits in `width` columns. */
char *fit_function_name(const char *name, unsigned width);
