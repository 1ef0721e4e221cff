/* All that a profile knows about its modules' code and its source files, saved or newly read. */
#pragma once

#include "profile/packed.h"
#include "profile/profile.h"
#include "symbols/resolver.h"
#include "symbols/variables.h"

/* One thread at a time may use each. */
struct module_symbols {
    GArray *packed_maps; /* Of struct packed; emptied by unpacking, like... */
    GArray *packed_code; /* ...this. */
    GPtrArray *maps;
    unsigned last_used_map;
    uint32_t late_function_count;   /* How many were read after the profile was named. */
    struct wanted_address *located; /* Sorted: what to read ahead for them. Listed when needed. */
    uint32_t located_count;
    GArray *chunks;     /* Of struct code_chunk, sorted, and none inside another. */
    GPtrArray *buffers; /* What unpacked chunks point into. */
    struct resolver *resolver;
    bool has_sought_binary;
    bool wants_variables;
    struct packed packed_variables;   /* Zeroed if none are saved. */
    struct variable_table *variables; /* Read when first needed. */
};

struct saved_source {
    struct packed text;
    const char *file; /* The profile's file that holds it. */
    bool is_suspect;  /* It was newer than its binary. */
};

struct symbol_store {
    GPtrArray *modules;         /* Of struct module_symbols, by module. */
    GPtrArray *files;           /* The contents of the symbols files. */
    GArray *unclaimed;          /* Of struct saved_part, for modules that may yet be loaded. */
    GHashTable *saved_sources;  /* From an interned path to struct saved_source. */
    GPtrArray *package_folders; /* Each ends with a slash. */
    uint32_t paths_read;
    bool has_unsaved_names;
    struct profile *library; /* See borrow_symbols; or NULL. */
};

/* Takes in the modules, and the symbols files of the folders, that were loaded since last time. */
struct symbol_store *symbol_store_of(const struct profile *profile);
struct module_symbols *module_symbols_of(const struct profile *profile, uint32_t module);

/* Makes a profile that has no symbols yet use those of `library`, which must outlive it. What is
 * read from a binary for one profile then serves the next. */
void borrow_symbols(struct profile *profile, struct profile *library);

/* Starts to unpack the saved maps of the modules from `first` on, or else to read their binaries'
 * symbols. Leave those modules alone until parallel_finish. */
struct parallel_work *prepare_module_symbols(const struct profile *profile, uint32_t first);

/* NULL if the binary that ran is not at hand. */
struct resolver *module_resolver(struct module_symbols *symbols, const struct module *module);

/* As symbol_map_extent, symbol_map_place and symbol_map_call, over all of the module's maps. */
const struct map_extent *module_extent(struct module_symbols *symbols, uint64_t address);
bool module_place(struct module_symbols *symbols, uint64_t address, struct map_place *place);
bool module_call(struct module_symbols *symbols, uint64_t address, const char **symbol);

/* The stretch of a function that holds `address`. False if its code may have line numbers, or if
 * nothing is known of it. */
bool module_lineless_function(struct module_symbols *symbols, const struct module *module,
                              uint64_t address, struct address_range *code);

/* The saved bytes from `address` on; empty if there are none. */
struct byte_span module_saved_code(struct module_symbols *symbols, uint64_t address);
