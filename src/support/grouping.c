#include "support/grouping.h"

#include <glib.h>

struct grouping grouping_create(const uint32_t *groups, size_t count, uint32_t group_count)
{
    struct grouping grouping = {g_new(uint32_t, count + 1),
                                g_new0(uint32_t, (size_t)group_count + 2)};
    for (size_t index = 0; index < count; index++) {
        if (groups[index] < group_count)
            grouping.starts[groups[index] + 2]++;
    }
    for (size_t group = 0; group < group_count; group++)
        grouping.starts[group + 2] += grouping.starts[group + 1];
    for (size_t index = 0; index < count; index++) {
        if (groups[index] < group_count)
            grouping.members[grouping.starts[groups[index] + 1]++] = (uint32_t)index;
    }
    return grouping;
}

void grouping_deinit(struct grouping *grouping)
{
    g_free(grouping->members);
    g_free(grouping->starts);
}
