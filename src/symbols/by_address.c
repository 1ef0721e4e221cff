#include "symbols/by_address.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    WIDEST_DIGIT = 11
};

/* Sorts by `width` bits of the addresses, from bit `shift` on. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, size_t stride,
                          unsigned shift, unsigned width)
{
    size_t mask = ((size_t)1 << width) - 1;
    size_t next[(1 << WIDEST_DIGIT) + 1];
    memset(next, 0, (mask + 2) * sizeof *next);
    for (size_t item = 0; item < count; item++)
        next[(from[item * stride] >> shift & mask) + 1]++;
    for (size_t digit = 1; digit <= mask; digit++)
        next[digit] += next[digit - 1];
    for (const uint64_t *item = from; item < from + count * stride; item += stride) {
        uint64_t *place = to + stride * next[*item >> shift & mask]++;
        /* Most items have these sizes, and a constant one needs no call. */
        if (stride == 2)
            memcpy(place, item, 2 * sizeof *item);
        else if (stride == 3)
            memcpy(place, item, 3 * sizeof *item);
        else
            memcpy(place, item, stride * sizeof *item);
    }
}

void sort_items_by_address(void *items, size_t count, size_t item_size)
{
    size_t stride = item_size / sizeof(uint64_t);
    uint64_t *from = items;
    uint64_t varying = 0;
    bool is_sorted = true;
    for (size_t item = 1; item < count; item++) {
        varying |= from[item * stride] ^ from[0];
        is_sorted &= from[item * stride] >= from[(item - 1) * stride];
    }
    if (is_sorted)
        return;

    unsigned lowest = (unsigned)__builtin_ctzll(varying), bits = g_bit_storage(varying) - lowest;
    unsigned widest = CLAMP(g_bit_storage(count), 4, WIDEST_DIGIT);
    unsigned passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes;
    g_autofree uint64_t *spare = g_malloc_n(count, item_size);
    uint64_t *to = spare;
    for (unsigned shift = lowest; shift < lowest + bits; shift += width) {
        sort_by_digit(from, to, count, stride, shift, width);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * item_size);
}
