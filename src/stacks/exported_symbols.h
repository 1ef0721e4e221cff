/* Looks up what a loaded object exports, in this process or another. An object that is unloaded
 * meanwhile makes the search fail, never fault. Safe at signal time. */
#pragma once

#include "stacks/loaded_object.h"

struct exported_symbols {
    int pid;
    uintptr_t bias;
    uintptr_t symbols, names;
    uintptr_t buckets, hashes; /* The second as if it began with symbol 0. */
    uint32_t bucket_count;
};

/* False without a GNU hash table. */
bool exported_symbols_open(struct exported_symbols *symbols, int pid,
                           const struct loaded_object *object);

/* The addresses that it covers, which start at 0 if there is none of that short name. */
struct code_range exported_symbol(const struct exported_symbols *symbols, const char *name);
