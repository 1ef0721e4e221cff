#include "exact/simulation/owner_counts.h"

#include <sys/mman.h>

#include "base/pages.h"
#include "base/syscall.h"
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

static struct owner_sum *sum_of(struct owner_counts *counts, uint32_t owner, uint32_t slot)
{
    uint32_t id = id_map_find(&counts->ids, id_pair(slot, owner));
    if (id != NO_ID)
        return &counts->sums[id];
    id = counts->ids.count;
    /* The child of a fork frees this memory, so it must not fork while that moves. */
    if (id == counts->capacity) {
        lock_take(&context_memory_lock);
        size_t size = counts->capacity * sizeof *counts->sums;
        counts->capacity = counts->capacity ? 2 * counts->capacity : FIRST_CAPACITY;
        counts->sums =
            must_have(pages_resize(counts->sums, size, counts->capacity * sizeof *counts->sums));
        id_map_reserve(&counts->ids, (uint32_t)counts->capacity + 1);
        lock_release(&context_memory_lock);
    }
    must_intern(&counts->ids, id_pair(slot, owner), id);
    counts->sums[id] = (struct owner_sum){owner, slot, 0};
    return &counts->sums[id];
}

static uint64_t length_of(struct stretch stretch, uint64_t end)
{
    return (struct stretch){.start = end - stretch.start}.start;
}

static void add_ended(struct owner_counts *counts)
{
    for (unsigned index = 0; index < counts->ended_count; index++) {
        const struct owner_sum *ended = &counts->ended[index];
        sum_of(counts, ended->owner, ended->slot)->misses += ended->misses;
    }
    counts->ended_count = 0;
}

__attribute__((noinline)) void begin_stretch(struct thread *thread, uint32_t slot, uint32_t owner)
{
    struct owner_counts *counts = &core_of(thread)->owner_counts;
    struct stretch *stretch = &counts->stretches[slot];
    uint64_t before = thread->counters[slot] - 1;
    /* A counter's first stretch gets a sum at once, by which a collection finds the counter. */
    const struct owner_sum ended =
        stretch->owner ? (struct owner_sum){stretch->owner - 1U, slot, length_of(*stretch, before)}
                       : (struct owner_sum){owner, slot, 0};
    *stretch = (struct stretch){owner + 1, before};
    if (counts->ended_count == ENDED_LIMIT)
        add_ended(counts);
    id_map_prefetch(&counts->ids, id_pair(slot, ended.owner));
    counts->ended[counts->ended_count++] = ended;
}

static void end_stretches(struct thread *thread, struct owner_counts *counts)
{
    for (uint32_t id = 0; id < counts->ids.count; id++) {
        uint32_t slot = counts->sums[id].slot;
        struct stretch stretch = counts->stretches[slot];
        if (stretch.owner)
            sum_of(counts, stretch.owner - 1U, slot)->misses +=
                length_of(stretch, thread->counters[slot]);
        counts->stretches[slot] = (struct stretch){0};
    }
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

static void release_sums(struct owner_counts *counts)
{
    pages_free(counts->sums, counts->capacity * sizeof *counts->sums);
    id_map_deinit(&counts->ids);
    *counts = (struct owner_counts){.stretches = counts->stretches};
}

static void put_counts(struct thread *thread)
{
    struct owner_counts *counts = &core_of(thread)->owner_counts;
    add_ended(counts);
    if (counts->ids.count == 0)
        return;
    end_stretches(thread, counts);
    struct record_buffer *buffer = recorder_borrow(thread->process);
    const struct owner_sum *end = counts->sums + counts->ids.count;
    struct descriptions *descriptions = recorder_descriptions(thread->process);
    const uint32_t old_owners = descriptions->owners.count;
    size_t repeats = 0; /* A row of a new owner is none. */
    for (const struct owner_sum *sum = counts->sums; sum < end; sum++) {
        uint32_t order = id_map_find(&descriptions->owners, sum->owner);
        repeats += order < old_owners || sum->owner < FIRST_STATIC_OWNER;
        if (order == NO_ID)
            describe_owner(descriptions, buffer, sum->owner);
    }
    size_t size_before = buffer->size;
    record_begin(buffer, RECORD_OWNER_COUNTS);
    record_put_number(buffer, thread_in_phase(thread));
    record_put_number(buffer, 0);
    uint64_t last = 0;
    for (const struct owner_sum *sum = counts->sums; sum < end; sum++) {
        uint64_t id = ((uint64_t)sum->owner << COUNTER_ID_BITS) + counters_base() + sum->slot;
        record_put_signed(buffer, (int64_t)(id - last));
        record_put_signed(buffer, (int64_t)sum->misses);
        last = id;
    }
    record_end(buffer);
    recorder_note_repeats(thread->process,
                          (buffer->size - size_before) * repeats / counts->ids.count);
    recorder_give_back(thread->process);
    release_sums(counts);
}

static void release_counts(struct thread *thread)
{
    struct owner_counts *counts = &core_of(thread)->owner_counts;
    release_sums(counts);
    pages_free(counts->stretches, COUNTER_LIMIT * sizeof *counts->stretches);
    counts->stretches = NULL;
}

/* The child of a fork starts with its parent's. */
static void start_counts(struct thread *thread)
{
    struct owner_counts *counts = &core_of(thread)->owner_counts;
    const size_t size = COUNTER_LIMIT * sizeof *counts->stretches;
    release_counts(thread);
    counts->stretches = must_map(size);
    raw_syscall(SYS_madvise, counts->stretches, size, MADV_NOHUGEPAGE);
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
