/* What a hung or killed job was doing at its end. `hang` may be NULL. */
#pragma once

#include "analysis/hangs/hang.h"
#include "cli/reading/reading.h"

/* A row for each group of ranks, in any format. `head` is as for table_print. */
void print_open_calls(const struct reading *reading, const struct hang *hang, json_t *head);
