/* What is known about each of the library's handles. Libraries reuse handles, so entries are
 * cleared rather than removed. A struct with only `entry_size` set is an empty table. */
#pragma once

#include <stddef.h>

#include "base/id_map.h"
#include "sampler/mpi/call.h"

struct handle_table {
    size_t entry_size;
    struct id_map ids;
    char *entries;
    uint32_t capacity;
};

ALWAYS_INLINE void *handle_table_at(const struct handle_table *table, uint32_t id)
{
    return id == NO_ID ? NULL : table->entries + id * table->entry_size;
}

/* NULL for a handle that was never added. Adding another moves all entries. */
ALWAYS_INLINE void *handle_table_find(const struct handle_table *table, word handle)
{
    return handle_table_at(table, id_map_find(&table->ids, handle));
}

/* A new entry is zeroed. NULL when memory runs out. */
void *handle_table_add(struct handle_table *table, word handle);
