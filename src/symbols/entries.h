/* Finds where a function that the user has named begins, also where it was inlined. */
#pragma once

#include "symbols/binary.h"

struct function_entry {
    uint64_t address;
    uint64_t patch; /* The first place from there on that a jump can replace; 0 if none can. */
};

/* Gives struct function_entry. `name` is a symbol, or a name with or without its parameters. In
 * the user's own binaries its scope may be left out too, and inlined copies count. */
GArray *find_function_entries(struct binary *binary, const char *name, bool is_own);

/* Whether the binary calls dlopen or exec, and so may run code that it is not linked with. */
bool binary_runs_other_code(const struct binary *binary);
