/* What text may start with. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* `prefixes` ends with NULL. */
static inline bool has_any_prefix(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (text_after(text, *prefixes))
            return true;
    }
    return false;
}
