/* Spells out the names, positions and numbers of one part of a Callgrind file, compressed or not.
 */
#pragma once

#include "formats/callgrind/entries.h"

struct printer {
    FILE *output;
    const struct profile *profile;
    const struct callgrind_options *options;
    uint32_t *namesake_numbers; /* By function, from 1. */
    bool *has_object_id, *has_file_id, *has_context_id;
    GString *name; /* The one being written. */
    struct spot base;
    bool has_base;
};

void printer_init(struct printer *printer, FILE *output, const struct profile *profile,
                  const struct callgrind_options *options);
void printer_deinit(struct printer *printer);

/* These write a whole line. `key` is like "cmd: " or "ob=". */
void print_text_line(struct printer *printer, const char *key, const char *text);
void print_object(struct printer *printer, const char *key, uint32_t module);
void print_file(struct printer *printer, const char *key, uint32_t file);
void print_context(struct printer *printer, const char *key, uint32_t context);

/* `prefix` may be NUL. */
void print_number(struct printer *printer, char prefix, uint64_t number);

/* Relative to `base` where there is one and it is near. */
void print_position(struct printer *printer, const struct spot *spot);

/* Ends the line. */
void print_costs(struct printer *printer, const uint64_t *costs, uint32_t count);
