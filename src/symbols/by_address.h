/* Arrays of structs whose first field is a uint64_t address. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct address_range {
    uint64_t start;
    uint64_t end;
};

/* Stable, and linear in `count`: a large profile sorts a million addresses and symbols. */
void sort_items_by_address(void *items, size_t count, size_t item_size);
#define sort_by_address(items, count) sort_items_by_address(items, count, sizeof *(items))

static inline size_t count_items_below(const void *items, size_t count, size_t item_size,
                                       uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_size) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* How many of the sorted items start below `address`: the index of the first that does not. */
#define count_below(items, count, address) count_items_below(items, count, sizeof *(items), address)

/* The last of the sorted items that starts at or below `address`, or NULL. */
#define last_up_to(items, count, address)                                                          \
    ({                                                                                             \
        size_t passed_items = count_below(items, count, (address) + 1);                            \
        passed_items > 0 ? &(items)[passed_items - 1] : NULL;                                      \
    })
