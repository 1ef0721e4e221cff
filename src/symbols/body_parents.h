/* clang's symbols for OpenMP bodies name no parent. But it puts each body after its parent, whose
 * code passes the body's address to the runtime. */
#pragma once

#include "symbols/symbol_table.h"

/* The symbol of the function that starts the body at `body`, or NULL. */
const char *find_body_parent(const struct binary *binary, struct symbol_table *symbols,
                             uint64_t body);
