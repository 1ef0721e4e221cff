/* The symbols files of a profile folder. docs/internals/format/symbols.md is the specification. */
#pragma once

#include "profile/naming/store.h"
#include "recording/writer.h"
#include "symbols/held_files.h"

enum symbols_record {
    RECORD_SYMBOL_MAP = RECORD_FAMILY_SYMBOLS,
    RECORD_SYMBOL_CODE,
    RECORD_SYMBOL_SOURCE,
    RECORD_SYMBOL_VARIABLES,
    RECORD_SYMBOL_PACKAGE,
};

/* A map, some code or the variables of one module. */
struct saved_part {
    enum symbols_record type;
    struct binary_identity module; /* Its text is interned. */
    struct packed packed;
};

/* Files what is saved in `folder`, still packed, in the store. */
void read_saved_symbols(struct symbol_store *store, struct profile *profile, const char *folder);

/* Hands the store's unclaimed parts to their modules, as far as those are known. */
void claim_saved_parts(struct symbol_store *store, const struct profile *profile);

/* A file that is being added to `folder`; the rest starts as zero. It holds names or else source,
 * so that private source need not hide the names. It is made when something is first saved, and
 * appears whole or not at all. */
struct symbols_file {
    const char *folder;
    GPtrArray *sources; /* The paths that its source was read from; NULL if it holds names. */
    char *draft;
    int descriptor;
    int failure; /* The first errno. */
    uint32_t digest;
    struct record_buffer contents, record;
};

/* `chunks` holds struct code_chunk. */
void save_module(struct symbols_file *file, const struct module *module,
                 const struct symbol_map *map, const GArray *chunks, bool compresses);
void save_variables(struct symbols_file *file, const struct module *module,
                    const struct variable_table *variables);
/* `path` is the profile's name for the file that was read at `found`. */
void save_source(struct symbols_file *file, const char *path, const char *found, bool is_suspect,
                 struct byte_span text);

void save_package_folder(struct symbols_file *file, const char *folder);

/* Returns 0 or an errno. */
int symbols_file_finish(struct symbols_file *file);
