/* A binary's static data by the names that the source gives it: from DWARF, and where that is
 * silent, from symbols. */
#pragma once

#include "symbols/binary.h"

struct static_variable {
    uint64_t start;
    uint64_t end;
    const char *name;  /* "field"; for what DWARF does not tell apart in a COMMON, "/grid/". */
    const char *scope; /* Its module, namespace, class, function or COMMON block; or NULL. */
    const char *file;  /* Of its declaration, or NULL. */
    uint32_t line;
};

struct variable_table {
    struct static_variable *variables; /* Sorted, and none overlaps another. */
    uint32_t count;
    GStringChunk *texts;
};

/* Empty for a `binary` of NULL. */
struct variable_table *variable_table_create(const struct binary *binary);
void variable_table_destroy(struct variable_table *table);

/* NULL if no variable holds `address`. */
const struct static_variable *variable_at(const struct variable_table *table, uint64_t address);
