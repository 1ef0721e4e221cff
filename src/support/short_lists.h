/* The first few ids that belong to each owner, such as the edges from one call site. Owners are
 * used in runs, so looking here first spares a large hash map its cache misses. A zeroed struct is
 * empty.
 */
#pragma once

#include "base/id_map.h"
#include "support/array.h"

enum {
    SHORT_LIST_LENGTH = 4
};

struct short_lists {
    struct short_list {
        uint32_t ids[SHORT_LIST_LENGTH]; /* Filled from the start; the rest are NO_ID. */
    } * lists;
    uint32_t count;
};

/* Valid until the next call. */
static inline uint32_t *short_list_of(struct short_lists *lists, uint32_t owner)
{
    while (lists->count <= owner)
        array_append(lists->lists, lists->count, (struct short_list){{NO_ID, NO_ID, NO_ID, NO_ID}});
    return lists->lists[owner].ids;
}
