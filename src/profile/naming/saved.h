/* The symbols files of a profile folder. docs/format/symbols.md is the specification. */
#pragma once

#include "profile/naming/store.h"
#include "recording/writer.h"

#define SYMBOLS_FILE_PREFIX "symbols-"

enum symbols_record {
    RECORD_SYMBOL_MAP = RECORD_FAMILY_SYMBOLS,
    RECORD_SYMBOL_CODE,
    RECORD_SYMBOL_SOURCE,
};

/* Files what is saved in `folder`, still packed, in the profile's store. */
void read_saved_symbols(struct profile *profile, const char *folder);

/* The caller frees it. NULL if it is damaged. */
uint8_t *unpack(const struct packed *packed);

/* `chunks` holds struct code_chunk. Thread-safe. */
void record_module_symbols(struct record_buffer *out, const struct module *module,
                           const struct symbol_map *map, const GArray *chunks, bool packs_code);
void record_source(struct record_buffer *out, const char *path, bool is_suspect,
                   struct byte_span text);

/* Adds a file with `records` to the folder, whole or not at all. */
bool write_saved_symbols(const char *folder, GByteArray *records, GError **error);
