#include "support/ranges.h"

#include <glib.h>

enum {
    RANGE_LIMIT = 8
};

char *describe_ranges(const uint32_t *numbers, uint32_t count)
{
    GString *list = g_string_new(NULL);
    uint32_t next = 0;
    for (uint32_t ranges = 0; next < count && ranges < RANGE_LIMIT; ranges++) {
        uint32_t first = next++;
        while (next < count && numbers[next] == numbers[next - 1] + 1)
            next++;
        g_string_append_printf(list, "%s%u", ranges ? ", " : "", numbers[first]);
        if (next - first > 1)
            g_string_append_printf(list, "-%u", numbers[next - 1]);
    }
    if (next < count)
        g_string_append_printf(list, " and %u more", count - next);
    return g_string_free(list, FALSE);
}
