/* The variables that DWARF places at fixed addresses. */
#pragma once

#include "symbols/variables.h"

/* Appends them in any order. One whose size is not stated ends where it starts. */
void read_debug_variables(const struct binary *binary, struct variable_table *table);

/* "/grid/", and "//" for the blank block. */
const char *common_block_name(GStringChunk *texts, const char *name);
