#include "exact/counting/tallies.h"

#include <string.h>

#include "base/pages.h"
#include "exact/counting/seats.h"
#include "exact/runtime/failure.h"

enum {
    /* Each miss in a table of children pays for so many entries. Children that clash often thus get
     * a larger table, and those that do once do not. */
    ENTRIES_PER_MISS = 16,
    MOST_MISSES = (1 << MISS_COUNT_BITS) - 1,
    MOST_ENTRIES = 1 << 20, /* For a table that has had those. */
    FEW_TALLIES = 256,
    IDLE_FACTOR = 3,
};

static struct tally no_child; /* Its key is free. */

/* `array` is the address of its pointer. */
static void grow(void *array, size_t *size, size_t needed)
{
    size_t new_size = PAGE_BYTES;
    while (new_size < needed)
        new_size *= 2;
    lock_take(&context_memory_lock);
    void *pages;
    memcpy(&pages, array, sizeof pages);
    pages = must_have(pages_resize(pages, *size, new_size));
    memcpy(array, &pages, sizeof pages);
    *size = new_size;
    lock_release(&context_memory_lock);
}

static inline void append(struct node_list *list, uint32_t node)
{
    if (list->count == list->size / sizeof *list->nodes)
        grow(&list->nodes, &list->size, list->size + 1);
    list->nodes[list->count++] = node;
}

static void reverse_from(struct node_list *list, size_t first)
{
    for (size_t end = list->count; first + 1 < end;) {
        uint32_t node = list->nodes[first];
        list->nodes[first++] = list->nodes[--end];
        list->nodes[end] = node;
    }
}

static unsigned columns_of(uint32_t key)
{
    return key_kind(key) >= KEY_TRACE_EXIT ? 1 : column_count();
}

/* Returns false if it has one. */
static bool give_tally(struct context_counts *counts, uint32_t node)
{
    if (node >= counts->by_node_size / sizeof *counts->by_node)
        grow(&counts->by_node, &counts->by_node_size, (node + (size_t)1) * sizeof *counts->by_node);
    if (counts->by_node[node])
        return false;
    const uint32_t key = nodes[node].key;
    struct tally *tally =
        must_allocate(&counts->storage, sizeof *tally + columns_of(key) * sizeof *tally->amounts);
    *tally = (struct tally){.children = &tally->only_child,
                            .key = key,
                            .only_child = &no_child,
                            .context_tag = nodes[node].context + 1,
                            .node = node};
    counts->by_node[node] = tally;
    append(&counts->all, node);
    return true;
}

struct tally *tally_create(struct context_counts *counts, uint32_t node)
{
    if (nodes[node].context != node)
        tally_of(counts, nodes[node].context);
    const size_t first = counts->all.count;
    for (uint32_t next = node; give_tally(counts, next);)
        next = nodes[next].parent;
    reverse_from(&counts->all, first);
    return counts->by_node[node];
}

/* Each entry is repeated, so that none needs its seat looked up. The key exposes the wrong ones. */
static void enlarge(struct context_counts *counts, struct tally *parent, uint32_t size)
{
    struct tally **table = must_allocate(&counts->storage, size * sizeof *table);
    for (uint32_t seat = 0; seat < size; seat++)
        table[seat] = *child_at(parent, seat);
    parent->children = table;
    parent->mask = (size - 1) * sizeof *table;
}

void tally_add_child(struct context_counts *counts, struct tally *parent, uint32_t seat,
                     struct tally *child)
{
    const struct tally *other = *child_at(parent, seat);
    parent->miss_count += parent->miss_count < MOST_MISSES;
    const uint32_t earned = parent->miss_count < MOST_MISSES
                                ? (uint32_t)parent->miss_count * ENTRIES_PER_MISS
                                : MOST_ENTRIES;
    if (other != &no_child) {
        const uint32_t difference = seat ^ seat_of(other->key);
        const uint64_t size = 2 * (uint64_t)(difference & -difference); /* That parts the two. */
        if (size > parent->mask / sizeof *parent->children + 1 && size <= earned)
            enlarge(counts, parent, (uint32_t)size);
    }
    *child_at(parent, seat) = child;
}

static bool has_amounts(const struct tally *tally)
{
    uint64_t bits = 0;
    for (unsigned column = columns_of(tally->key); column-- > 0;)
        bits |= tally->amounts[column];
    return bits != 0;
}

void tallies_list_active(struct context_counts *counts)
{
    counts->active.count = 0;
    for (size_t index = counts->all.count; index-- > 0;) {
        const uint32_t id = counts->all.nodes[index];
        struct tally *tally = counts->by_node[id];
        tally_prefetch(counts, &counts->all, index - FETCH_DISTANCE);
        if (!tally->is_due && !has_amounts(tally))
            continue;
        counts->by_node[nodes[id].parent]->is_due = true;
        counts->by_node[nodes[id].context]->is_due = true;
        tally->is_due = false;
        append(&counts->active, id);
    }
    reverse_from(&counts->active, 0);
}

static void forget_guesses(struct context_counts *counts)
{
    if (counts->guesses)
        pages_clear(counts->guesses, GUESS_LIMIT * sizeof *counts->guesses);
}

void tallies_drop(struct context_counts *counts)
{
    const struct context_counts empty = {
        .guesses = counts->guesses, .next_node = counts->next_node, .end_node = counts->end_node};
    lock_take(&context_memory_lock);
    context_counts_deinit(counts);
    *counts = empty;
    lock_release(&context_memory_lock);
    forget_guesses(counts);
}

void tallies_rewind(struct context_counts *counts)
{
    while (counts->all.count > 0)
        counts->by_node[counts->all.nodes[--counts->all.count]] = NULL;
    counts->new_node_count = 0;
    arena_rewind(&counts->storage);
    forget_guesses(counts);
}

void tallies_clear(struct context_counts *counts)
{
    if (counts->all.count > IDLE_FACTOR * counts->active.count + FEW_TALLIES) {
        tallies_drop(counts);
        return;
    }
    for (size_t index = 0; index < counts->active.count; index++) {
        struct tally *tally = counts->by_node[counts->active.nodes[index]];
        tally_prefetch(counts, &counts->active, index + FETCH_DISTANCE);
        for (unsigned column = columns_of(tally->key); column-- > 0;) {
            if (tally->amounts[column] != 0)
                tally->amounts[column] = 0;
        }
    }
}

void tallies_move(struct context_counts *from, struct context_counts *to)
{
    tallies_list_active(from);
    for (size_t index = 0; index < from->active.count; index++) {
        const struct tally *source = from->by_node[from->active.nodes[index]];
        struct tally *sum = tally_of(to, source->node);
        for (unsigned column = columns_of(source->key); column-- > 0;)
            sum->amounts[column] += source->amounts[column];
    }
    tallies_clear(from);
}
