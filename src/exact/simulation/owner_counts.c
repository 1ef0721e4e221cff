#include "exact/simulation/owner_counts.h"

#include "base/pages.h"
#include "exact/counting/edges.h"
#include "exact/output/descriptions.h"
#include "exact/output/phase_records.h"
#include "exact/output/recorder.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"
#include "exact/simulation/state.h"
#include "exact/simulation/static_data.h"

enum {
    FIRST_CAPACITY = 1 << 10
};

static size_t size_of(const struct owner_counts *counts)
{
    return ((size_t)counts->mask + 1) * sizeof *counts->entries;
}

static struct owner_counts empty_counts(uint32_t capacity)
{
    return (struct owner_counts){must_map(capacity * sizeof(struct owner_count)), capacity - 1, 0};
}

static void replace_counts(struct owner_counts *counts, struct owner_counts fresh)
{
    lock_take(&context_memory_lock);
    if (counts->entries)
        pages_free(counts->entries, size_of(counts));
    *counts = fresh;
    lock_release(&context_memory_lock);
}

static void grow(struct owner_counts *counts)
{
    struct owner_counts larger = empty_counts(2 * (counts->mask + 1)), old = *counts;
    for (const struct owner_count *entry = old.entries; entry <= old.entries + old.mask; entry++) {
        if (entry->key)
            owner_count_find(&larger, entry->key)->misses = entry->misses;
    }
    replace_counts(counts, larger);
}

/* Puts the entry where its hash leads, so that a key in use is found at the first try. */
struct owner_count *owner_count_find(struct owner_counts *counts, uint64_t key)
{
    if (counts->used > counts->mask / 2)
        grow(counts);
    struct owner_count *home = &counts->entries[owner_count_hash(key) & counts->mask],
                       *found = home;
    while (found->key && found->key != key)
        found = found == counts->entries + counts->mask ? counts->entries : found + 1;
    counts->used += found->key == 0;
    struct owner_count wanted = {key, found->misses};
    *found = *home;
    *home = wanted;
    return home;
}

static uint32_t caller_of(uint32_t owner)
{
    uint32_t parent = nodes[owner - FIRST_HEAP_OWNER].parent;
    return parent == ROOT_NODE || !edge_of_key(nodes[parent].key)->site.module
               ? OWNER_UNKNOWN
               : FIRST_HEAP_OWNER + parent;
}

static bool is_new(struct descriptions *descriptions, uint32_t owner)
{
    uint32_t fresh = descriptions->owners.count;
    return must_intern(&descriptions->owners, owner, fresh) == fresh;
}

static void describe_owner(struct descriptions *descriptions, struct record_buffer *buffer,
                           uint32_t owner)
{
    while (owner >= FIRST_STATIC_OWNER && is_new(descriptions, owner)) {
        bool is_heap = owner >= FIRST_HEAP_OWNER;
        struct place place = is_heap ? edge_of_key(nodes[owner - FIRST_HEAP_OWNER].key)->site
                                     : static_piece_of(owner)->start;
        if (!place.module)
            return;
        uint64_t detail = is_heap ? caller_of(owner) : static_piece_of(owner)->size;
        describe_module(descriptions, buffer, place.module);
        record_begin(buffer, is_heap ? RECORD_HEAP_OWNER : RECORD_STATIC_OWNER);
        record_put_number(buffer, owner);
        put_place(buffer, place);
        record_put_number(buffer, detail);
        record_end(buffer);
        owner = is_heap ? (uint32_t)detail : OWNER_UNKNOWN;
    }
}

static void put_counts(struct thread *thread)
{
    struct owner_counts *counts = &core_of(thread)->owner_counts;
    if (counts->used == 0)
        return;
    struct record_buffer *buffer = recorder_borrow(thread->process);
    const struct owner_count *end = counts->entries + counts->mask + 1;
    for (const struct owner_count *entry = counts->entries; entry < end; entry++)
        describe_owner(recorder_descriptions(thread->process), buffer, entry->key >> 32);
    size_t size_before = buffer->size;
    record_begin(buffer, RECORD_OWNER_COUNTS);
    record_put_number(buffer, thread_in_phase(thread));
    record_put_number(buffer, 0);
    uint64_t last = 0;
    for (struct owner_count *entry = counts->entries; entry < end; entry++) {
        if (!entry->key)
            continue;
        uint64_t id =
            (entry->key >> 32 << COUNTER_ID_BITS) + counters_base() + (uint32_t)entry->key - 1;
        record_put_signed(buffer, (int64_t)(id - last));
        record_put_signed(buffer, (int64_t)entry->misses);
        *entry = (struct owner_count){0};
        last = id;
    }
    record_end(buffer);
    counts->used = 0;
    recorder_note_repeats(thread->process, buffer->size - size_before);
    recorder_give_back(thread->process);
}

static void release_counts(struct thread *thread)
{
    struct owner_counts *counts = &core_of(thread)->owner_counts;
    if (counts->entries)
        pages_free(counts->entries, size_of(counts));
}

/* The child of a fork starts with its parent's. */
static void start_counts(struct thread *thread)
{
    replace_counts(&core_of(thread)->owner_counts, empty_counts(FIRST_CAPACITY));
}

void owner_counts_tool_add(void)
{
    static struct tool tool = {
        .thread_started = start_counts,
        .collecting = put_counts,
        .thread_destroyed = release_counts,
    };
    tool_add(&tool);
}
