#include "symbols/by_address.h"

#include <glib.h>
#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGIT_VALUES = 1 << DIGIT_BITS
};

void sort_items_by_address(void *items, size_t count, size_t item_size)
{
    size_t stride = item_size / sizeof(uint64_t);
    uint64_t *from = items;
    uint64_t varying = 0;
    for (size_t item = 1; item < count; item++)
        varying |= from[item * stride] ^ from[0];
    if (varying == 0)
        return;

    g_autofree uint64_t *spare = g_malloc_n(count, item_size);
    uint64_t *to = spare;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        size_t next[DIGIT_VALUES + 1] = {0};
        for (size_t item = 0; item < count; item++)
            next[(from[item * stride] >> shift) % DIGIT_VALUES + 1]++;
        for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
            next[digit] += next[digit - 1];
        for (const uint64_t *item = from; item < from + count * stride; item += stride) {
            uint64_t *place = to + stride * next[(*item >> shift) % DIGIT_VALUES]++;
            /* Most items have this size, and a constant one needs no call. */
            if (stride == 2)
                memcpy(place, item, 2 * sizeof *item);
            else
                memcpy(place, item, item_size);
        }
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * item_size);
}
