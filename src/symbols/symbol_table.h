/* Divides a binary's code into stretches that do not overlap, one per function, from its symbols
 * and unwind entries. An address is never given to a symbol that ends before it. */
#pragma once

#include "symbols/binary.h"
#include "symbols/by_address.h"

struct code_stretch {
    uint64_t start;
    uint64_t end;
    const char *symbol; /* The best of its aliases, or NULL. May end in "@VERSION". */
    bool is_resolver;   /* It only chooses the implementation of `symbol` for this processor. */
    bool is_stub;       /* One entry of a PLT. */
};

struct symbol_table *symbol_table_create(const struct binary *binary);
void symbol_table_destroy(struct symbol_table *table);

/* Outside all code, gives a stretch of one byte. */
struct code_stretch symbol_table_find(struct symbol_table *table, uint64_t address);
/* The same without the name, which is quicker. */
struct address_range symbol_table_bounds(struct symbol_table *table, uint64_t address);
