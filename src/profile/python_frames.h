/* The module [Python], and the names that a profile has recorded for its addresses. */
#pragma once

#include "profile/profile.h"

struct recorded_function {
    const char *name; /* NULL if it was not recorded. */
    const char *file;
    uint32_t first_line;
    bool is_qualified; /* Before 3.11, Python keeps only the last part of the name. */
};

/* Adds the module if the profile lacks it. */
uint32_t python_module(struct profile *profile);
bool has_python_frames(const struct profile *profile);

/* `key` is as in recording/python_records.h, and the texts are interned. */
void python_function_define(struct profile *profile, uint64_t key,
                            struct recorded_function function);
struct recorded_function python_function_find(const struct profile *profile, uint64_t key);

static inline bool is_python_module(const struct profile *profile, uint32_t module)
{
    return module != NO_ID && profile->modules[module].kind == MODULE_PYTHON;
}
