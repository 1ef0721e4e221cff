#include "optional_hooks/memory/mappings.h"

#include <string.h>

#include "base/pages.h"
#include "optional_hooks/memory/holdings.h"
#include "sampler/bounds.h"

/* By falling address, which is the order in which the kernel hands them out. */
static struct list {
    struct block *blocks;
    size_t capacity, count;
} list;

void mappings_forget(void)
{
    list = (struct list){0};
}

static size_t first_below(uintptr_t address)
{
    size_t low = 0;
    for (size_t high = list.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (list.blocks[middle].address < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void mappings_add(struct block block)
{
    if (list.count == list.capacity) {
        size_t capacity = most(2 * list.capacity, 512);
        struct block *blocks =
            pages_resize(list.blocks, list.capacity * sizeof block, capacity * sizeof block);
        if (!blocks)
            return;
        list = (struct list){blocks, capacity, list.count};
    }
    holdings_add(&block);
    size_t index = first_below(block.address);
    memmove(&list.blocks[index + 1], &list.blocks[index], (list.count++ - index) * sizeof block);
    list.blocks[index] = block;
}

static struct block piece_of(struct block whole, uintptr_t start, uintptr_t end)
{
    whole.address = start;
    whole.size = end - start;
    whole.untouched = least(whole.untouched, whole.size);
    return whole;
}

struct block mappings_remove(uintptr_t start, uintptr_t end)
{
    struct block removed = {0};
    for (size_t index; (index = first_below(end)) < list.count;) {
        struct block *slot = &list.blocks[index];
        uintptr_t old_end = slot->address + slot->size;
        if (old_end <= start)
            break;
        holdings_remove(slot);
        struct block old = *slot;
        memmove(slot, slot + 1, (--list.count - index) * sizeof old);
        if (old_end > end)
            mappings_add(piece_of(old, end, old_end));
        if (old.address < start)
            mappings_add(piece_of(old, old.address, start));
        removed = piece_of(old, most(start, old.address), least(end, old_end));
    }
    return removed;
}

void mappings_check_touched(void)
{
    for (size_t index = 0; index < list.count; index++)
        holdings_check_touched(&list.blocks[index]);
}
