/* What the hooks tell when memory is allocated and freed. Most calls end in the inline functions,
 * which take no lock and make no call. */
#pragma once

#include "optional_hooks/hooks.h"
#include "optional_hooks/memory/live_blocks.h"
#include "optional_hooks/memory/sites.h"

struct heap_thread {
    /* In the allocator or in sonde, whose own allocations are none of the program's. */
    bool is_inside;
    /* Who called the `operator new` that is under way, until its malloc takes that for its own. */
    uintptr_t new_caller;
    struct site_table *table;
    /* A block is a temporary if it is freed before the thread allocates another. */
    uintptr_t last_block; /* Disguised; 0 for none. */
    struct site *last_site;
    /* The weight that `last_block` gets if it proves to be no temporary; else 0. Given at once,
     * it would make a false peak out of a loop that never holds more than one block. */
    uint32_t withheld_weight;
};

extern __thread struct heap_thread heap_thread;

/* Whether the program's calls of malloc reach no hook. */
extern bool bypasses_malloc;

/* A leak checker would take a plain address in a thread's variables for the program's pointer. */
static inline uintptr_t disguised(uintptr_t address)
{
    return ~address;
}

/* These are for a thread that `is_inside`. */

void heap_confirm_last_block(void);
void heap_sample(void *block, size_t size, uintptr_t caller);

/* `block` may be NULL. */
static inline void heap_note_allocation(void *block, size_t size, uintptr_t caller)
{
    struct heap_thread *thread = &heap_thread;
    if (!block)
        return;
    if (__builtin_expect(thread->withheld_weight, 0))
        heap_confirm_last_block();
    struct site_table *table = thread->table;
    struct site *site = table ? &table->sites[*site_slot(table, site_key(caller, size))] : NULL;
    if (__builtin_expect(!site || site_draws_sample(table, site), 0)) {
        heap_sample(block, size, caller);
        return;
    }
    /* Sites lie in the order of their first calls, which programs tend to repeat. */
    __builtin_prefetch(site + 1);
    __builtin_prefetch(site + 2);
    site->counts.calls++;
    site->counts.bytes += size;
    thread->last_block = disguised((uintptr_t)block);
    thread->last_site = site;
}

/* The rest is for any thread. */

static inline uintptr_t heap_take_caller(uintptr_t direct_caller)
{
    uintptr_t caller = heap_thread.new_caller ?: direct_caller;
    heap_thread.new_caller = 0;
    return caller;
}

/* Makes a call that gives a block. What an allocator calls in its turn is not counted again. */
#define NOTE_ALLOCATION(call, size, caller)                                                        \
    ({                                                                                             \
        bool was_inside = heap_thread.is_inside;                                                   \
        heap_thread.is_inside = true;                                                              \
        void *result = call;                                                                       \
        if (!was_inside) {                                                                         \
            heap_note_allocation(result, size, heap_take_caller(caller));                          \
            heap_thread.is_inside = false;                                                         \
        }                                                                                          \
        result;                                                                                    \
    })

/* Returns the block, with an address of 0 if it was not being followed. */
struct block heap_take_block(void *block);
/* After a failure to resize a block. `last_block` is the thread's from before the release. */
void heap_undo_release(struct block block, uintptr_t last_block);

/* Before the block is freed, after which another thread may get its address. */
static inline struct block heap_note_release(void *block)
{
    struct heap_thread *thread = &heap_thread;
    if (!block || thread->is_inside)
        return (struct block){0};
    if (disguised((uintptr_t)block) == thread->last_block) {
        thread->last_site->counts.temporaries++;
        thread->last_block = 0;
        thread->withheld_weight = 0;
    }
    return live_blocks_may_have((uintptr_t)block) ? heap_take_block(block) : (struct block){0};
}

static inline void *heap_reallocate(void *(*real)(void *, size_t), void *block, size_t size,
                                    uintptr_t caller)
{
    uintptr_t last_block = heap_thread.last_block;
    struct block old = heap_note_release(block);
    void *moved = NOTE_ALLOCATION(real(block, size), size, caller);
    if (!moved && size > 0)
        heap_undo_release(old, last_block);
    return moved;
}

/* A mapping that an allocator makes for itself is left out. */
void heap_note_mapping(uintptr_t start, size_t size, uintptr_t caller);
/* Returns as mappings_remove does. */
struct block heap_note_unmapping(uintptr_t start, size_t size);
void heap_restore_mapping(struct block piece);

void memory_flush(const struct flush *flush);
