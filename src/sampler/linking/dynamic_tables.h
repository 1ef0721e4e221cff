/* Reads what a loaded object exports and imports. Unlike dlsym this calls nothing, so it works
 * before a sanitizer has started, and in the middle of dlopen. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/gnu_hash.h"

struct dynamic_tables {
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash; /* Either may be NULL. */
    const uint32_t *sysv_hash;
    const Elf64_Rela *relocations; /* Those with a symbol, apart from the PLT's. */
    size_t relocation_count;
    const uint16_t *versions; /* By symbol; may be NULL. */
    bool skips_old_versions;  /* Set it to find only what a new program would be linked with. */
};

/* `dynamic` may be NULL. */
struct dynamic_tables dynamic_tables_read(uintptr_t bias, const Elf64_Dyn *dynamic);

/* The object's definition of `name`, or NULL. */
Elf64_Sym *dynamic_tables_find(const struct dynamic_tables *tables, const char *name,
                               uint32_t gnu_hash);

/* Of an object with a GNU hash table: its definitions are the symbols from `first` up to `end`. */
void dynamic_tables_definitions(const struct dynamic_tables *tables, uint32_t *first,
                                uint32_t *end);
