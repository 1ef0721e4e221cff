#include "optional_hooks/memory/live_blocks.h"

#include <sys/mman.h>

#include "base/arch/architecture.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "optional_hooks/memory/holdings.h"

_Alignas(PAGE_BYTES) uint8_t live_block_filter[FILTER_SIZE];

/* Open addressing. id_map will not do, as it never removes an entry. */
static struct table {
    struct block *slots;
    size_t capacity, count;
} table;

void live_blocks_forget(void)
{
    table = (struct table){0};
    raw_syscall(SYS_mmap, live_block_filter, sizeof live_block_filter, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

static size_t home_of(uintptr_t address)
{
    return (address * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & (table.capacity - 1);
}

/* The block's slot, or the empty one where it belongs. */
static struct block *slot_of(uintptr_t address)
{
    size_t index = home_of(address);
    while (table.slots[index].address && table.slots[index].address != address)
        index = (index + 1) & (table.capacity - 1);
    return &table.slots[index];
}

static bool make_room(void)
{
    if (4 * table.count < 3 * table.capacity)
        return true;
    struct table old = table;
    size_t capacity = old.capacity ? 2 * old.capacity : 256;
    struct block *slots = pages_allocate_present(capacity * sizeof *slots);
    if (!slots)
        return false;
    table = (struct table){slots, capacity, old.count};
    for (size_t index = 0; index < old.capacity; index++) {
        if (old.slots[index].address)
            *slot_of(old.slots[index].address) = old.slots[index];
    }
    pages_free(old.slots, old.capacity * sizeof *slots);
    return true;
}

/* A full entry stays full, as it has lost count. */
static void count_in_filter(uintptr_t address, int change)
{
    uint8_t *entry = filter_entry(address);
    if (*entry != UINT8_MAX)
        __atomic_store_n(entry, (uint8_t)(*entry + change), __ATOMIC_RELAXED);
}

void live_blocks_add(struct block block)
{
    /* Its forerunner may have been freed by a way that has no hook. */
    live_blocks_take(block.address);
    if (!make_room())
        return;
    holdings_add(&block);
    *slot_of(block.address) = block;
    table.count++;
    count_in_filter(block.address, 1);
}

/* Moves later blocks back, so that no search ends at the gap too soon. */
static void close_gap(size_t gap)
{
    size_t mask = table.capacity - 1;
    for (size_t next = (gap + 1) & mask; table.slots[next].address; next = (next + 1) & mask) {
        if (((next - home_of(table.slots[next].address)) & mask) >= ((next - gap) & mask)) {
            table.slots[gap] = table.slots[next];
            gap = next;
        }
    }
    table.slots[gap].address = 0;
}

struct block live_blocks_take(uintptr_t address)
{
    struct block *slot = live_blocks_may_have(address) ? slot_of(address) : NULL;
    if (!slot || !slot->address)
        return (struct block){0};
    holdings_remove(slot);
    struct block block = *slot;
    close_gap((size_t)(slot - table.slots));
    table.count--;
    count_in_filter(address, -1);
    return block;
}

void live_blocks_reweigh(uintptr_t address, uint32_t holding, uint32_t weight)
{
    struct block *block = live_blocks_may_have(address) ? slot_of(address) : NULL;
    if (!block || !block->address || block->holding != holding)
        return;
    holdings_remove(block);
    block->weight = weight;
    holdings_add(block);
}

void live_blocks_check_touched(void)
{
    for (size_t index = 0; index < table.capacity; index++) {
        if (table.slots[index].address)
            holdings_check_touched(&table.slots[index]);
    }
}
