/* Plain arrays that grow: a typed pointer and a count, freed with g_free.
 * The capacity follows from the count, so an array that grows this way must grow no other way. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

/* Adds `...` after the last of `count` items and gives its index. Pointers into `items` go stale.
 */
#define array_append(items, count, ...)                                                            \
    ({                                                                                             \
        __typeof__(*(items)) appended_item = __VA_ARGS__;                                          \
        if (((count) & ((count)-1)) == 0)                                                          \
            (items) = g_realloc_n(items, (count) ? 2 * (size_t)(count) : 1, sizeof *(items));      \
        (items)[count] = appended_item;                                                            \
        (count)++;                                                                                 \
    })

/* For sorting: negative, zero or positive. */
#define compare_values(left, right) (((left) > (right)) - ((left) < (right)))

/* An array that never grew is NULL, which qsort does not allow. */
#define array_sort(items, count, compare)                                                          \
    ((items) ? qsort(items, count, sizeof *(items), compare) : (void)0)

/* `count` ids that are all NO_ID. */
uint32_t *id_array_create(size_t count);
