/* Lists of prefixes end with NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

static inline bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}
