/* What text may start with. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* `prefixes` ends with NULL. */
static inline bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}
