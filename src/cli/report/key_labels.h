/* How each --by key appears to people. */
#pragma once

#include "analysis/breakdown/breakdown.h"

struct key_label {
    char *name;
    char *source; /* These may be NULL. */
    const char *module;
    size_t extra; /* Of the name; see struct cell. */
};

struct key_label label_row(const struct breakdown *breakdown, const struct breakdown_row *row,
                           enum key key);
void key_label_deinit(struct key_label *label);

/* Of the column of names. */
const char *key_heading(enum key key);

/* NULL outside all regions. */
const char *region_name(const struct profile *profile, uint32_t region);
