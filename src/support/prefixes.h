/* What text may start with. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* `prefixes` ends with NULL. */
static inline bool has_any_prefix(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        const char *wanted = *prefixes;
        for (const char *letter = text; *wanted && *wanted == *letter; letter++)
            wanted++;
        if (!*wanted)
            return true;
    }
    return false;
}
