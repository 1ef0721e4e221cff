/* The modules of one process that stacks have passed through, each found when it is first met.
 * Nothing hooks dlclose: a module that can be unloaded is checked whenever it is used.
 * Any thread may look modules up, also at signal time, and none ever waits. */
#pragma once

#include "recording/writer.h"
#include "stacks/interpreters.h"

enum {
    REMEMBERED_MISSES = 64,
    MOST_PERMANENT_MODULES = 64
};

struct permanent_module {
    struct unwind_module code;
    struct code_range constant; /* The pages of its code and unwind tables. */
};

/* Set the first three; the rest starts zeroed. */
struct module_table {
    int pid; /* Or OWN_PROCESS. */
    struct object_roots roots;
    uint32_t last_id;
    uint32_t own_ids[OWN_LIBRARY_COUNT]; /* Of the modules with the roots' `own_code`, once met. */
    struct known_module *newest;
    struct interpreters interpreters;
    /* Copies of those that cannot be unloaded. Side by side, they cost a sample few cache misses.
     */
    uint32_t permanent_count;
    struct permanent_module permanent[MOST_PERMANENT_MODULES];
    uint64_t misses[REMEMBERED_MISSES];
};

/* NULL if `pc` is in no ELF object. */
const struct unwind_module *module_table_find(struct module_table *table, uintptr_t pc);

/* As process_read, but quicker for the code and tables of modules that cannot be unloaded. */
int module_table_read(const struct module_table *table, uintptr_t address, void *bytes,
                      size_t size);

/* The module whose static data hold `address`, of those that were met; or NULL. */
const struct unwind_module *module_table_find_data(struct module_table *table, uintptr_t address);

/* Whether it is one of sonde's own libraries. */
static inline bool module_table_is_own(const struct module_table *table, uint32_t module)
{
    bool is_own = false;
    for (int index = 0; index < OWN_LIBRARY_COUNT; index++)
        is_own |= table->own_ids[index] == module;
    return is_own && module != MARKER_MODULE;
}

/* Empty if the program's file is unknown. */
const char *module_table_program_path(struct module_table *table, uintptr_t entry_point);

/* Whether a module has no record yet, or a Python function that matters. */
bool module_table_has_news(const struct module_table *table);

/* Adds a record for each of those that has none yet, or for all. One thread at a time. */
void module_table_put(struct module_table *table, bool all, struct record_buffer *out);

void module_table_deinit(struct module_table *table);
