#include "sampler/mpi/handle_table.h"

#include "base/pages.h"

enum {
    FIRST_CAPACITY = 64
};

void *handle_table_add(struct handle_table *table, word handle)
{
    if (table->ids.count == table->capacity) {
        uint32_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
        char *entries = pages_resize(table->entries, table->capacity * table->entry_size,
                                     capacity * table->entry_size);
        if (!entries)
            return NULL;
        table->entries = entries;
        table->capacity = capacity;
    }
    return handle_table_at(table, id_map_intern(&table->ids, handle, table->ids.count));
}
