/* The indexes 0 to count-1, sorted into groups, in their own order within each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct grouping {
    uint32_t *members;
    uint32_t *starts; /* Group g is members[starts[g]] up to members[starts[g + 1]]. */
};

/* An index whose group is `group_count` or more is left out. */
struct grouping grouping_create(const uint32_t *groups, size_t count, uint32_t group_count);
void grouping_deinit(struct grouping *grouping);

#define for_each_member(member, grouping, group)                                                   \
    for (const uint32_t *(member) = (grouping).members + (grouping).starts[group];                 \
         (member) < (grouping).members + (grouping).starts[(group) + 1]; (member)++)
