#include "optional_hooks/memory/heap.h"

#include "base/clock.h"
#include "optional_hooks/memory/mappings.h"
#include "sampler/kernel.h"

enum {
    /* A heap that has grown by an eighth and by this much is written at once, in case of a kill. */
    GROWTH_WORTH_A_FLUSH = 8 << 20,
    /* Looking for touched pages takes at most this fraction of the time. */
    TOUCH_CHECK_SHARE = 500,
};

__thread struct heap_thread heap_thread;
bool program_has_malloc;

static struct code_range allocator_code;

static struct state {
    bool is_locked;
    uint64_t flushed_size;
    uint64_t next_touch_check;
} state;

/* Returns whether the thread was inside before. */
static bool lock(void)
{
    bool was_inside = heap_thread.is_inside;
    heap_thread.is_inside = true;
    for (unsigned tries = 1; !take_flag(&state.is_locked, 0); tries++) {
        if (tries % 256 == 0)
            raw_syscall(SYS_sched_yield);
    }
    return was_inside;
}

static void unlock(bool was_inside)
{
    uint64_t size = holdings_live_bytes();
    bool has_grown = size > state.flushed_size + state.flushed_size / 8 + GROWTH_WORTH_A_FLUSH;
    state.flushed_size = has_grown ? size : state.flushed_size;
    drop_flag(&state.is_locked);
    if (has_grown)
        sampler->flush_now();
    heap_thread.is_inside = was_inside;
}

/* A thread that is not sampled is booked as the first. */
static uint32_t own_holding(uint32_t stack)
{
    uint32_t thread = sampler->thread_number();
    return stack == NO_STACK ? NO_ID : holding_of(thread == NO_ID ? 0 : thread, stack);
}

void heap_confirm_last_block(void)
{
    struct heap_thread *thread = &heap_thread;
    bool was_inside = lock();
    live_blocks_reweigh(disguised(thread->last_block), thread->last_site->holding,
                        thread->withheld_weight);
    thread->withheld_weight = 0;
    unlock(was_inside);
}

static void count_sample(void *block, size_t size, uint64_t key, uint32_t holding, uint64_t start)
{
    struct heap_thread *thread = &heap_thread;
    struct site *site = site_open(thread->table, key);
    thread->withheld_weight = site->period > 1 ? site->period : 0;
    site_end_sample(thread->table, site, holding, start);
    site->counts.calls++;
    site->counts.bytes += size;
    thread->last_block = disguised((uintptr_t)block);
    thread->last_site = site;
}

void heap_sample(void *block, size_t size, uintptr_t caller)
{
    if (!sampler)
        return;
    uint64_t start = site_begin_sample(heap_thread.table);
    uint32_t stack = sampler->present_stack(caller);
    bool was_inside = lock();
    uint32_t holding = own_holding(stack);
    /* Nothing would give back the table of a thread whose end the sampler does not see. */
    if (!heap_thread.table && sampler->thread_number() != NO_ID)
        heap_thread.table = site_table_take();
    if (holding != NO_ID)
        live_blocks_add((struct block){
            .address = (uintptr_t)block, .size = size, .holding = holding, .weight = 1});
    if (heap_thread.table)
        count_sample(block, size, site_key(caller, size), holding, start);
    else if (holding != NO_ID)
        holding_add_calls(holding, (struct call_counts){.calls = 1, .bytes = size});
    unlock(was_inside);
}

struct block heap_take_block(void *block)
{
    bool was_inside = lock();
    struct block taken = live_blocks_take((uintptr_t)block);
    unlock(was_inside);
    return taken;
}

void heap_undo_release(struct block block, uintptr_t last_block)
{
    if (last_block != heap_thread.last_block)
        heap_thread.last_site->counts.temporaries--;
    heap_thread.last_block = last_block;
    if (!block.address)
        return;
    bool was_inside = lock();
    live_blocks_add(block);
    unlock(was_inside);
}

void heap_note_mapping(uintptr_t start, size_t size, uintptr_t caller)
{
    if (!sampler || heap_thread.is_inside ||
        (caller >= allocator_code.start && caller < allocator_code.end))
        return;
    uint32_t stack = sampler->present_stack(caller);
    bool was_inside = lock();
    uint32_t holding = own_holding(stack);
    mappings_remove(start, start + size);
    if (holding != NO_ID) {
        holding_add_calls(holding, (struct call_counts){.calls = 1, .bytes = size});
        mappings_add(
            (struct block){.address = start, .size = size, .holding = holding, .weight = 1});
    }
    unlock(was_inside);
}

struct block heap_note_unmapping(uintptr_t start, size_t size)
{
    if (!sampler || heap_thread.is_inside || size == 0)
        return (struct block){0};
    bool was_inside = lock();
    struct block piece = mappings_remove(start, start + size);
    unlock(was_inside);
    return piece;
}

void heap_restore_mapping(struct block piece)
{
    bool was_inside = lock();
    mappings_add(piece);
    unlock(was_inside);
}

static void start_image(const struct sampler_services *services, bool is_forked)
{
    if (is_forked) {
        live_blocks_forget();
        mappings_forget();
        sites_forget();
        state = (struct state){0};
        heap_thread = (struct heap_thread){0};
    } else {
        program_has_malloc = is_defined_earlier("malloc");
        allocator_code = code_of_next_definer("malloc");
    }
    holdings_forget();
    if (program_has_malloc)
        services->note(true, "The program has a malloc of its own, so its memory is shown as that "
                             "gets it from the system or the C library. To see each allocation, "
                             "link the allocator as a shared library.");
    hooks_start(services);
}

static void end_thread(void)
{
    if (!heap_thread.table || heap_thread.is_inside)
        return;
    if (heap_thread.withheld_weight)
        heap_confirm_last_block();
    bool was_inside = lock();
    site_table_release(heap_thread.table);
    heap_thread = (struct heap_thread){0};
    unlock(was_inside);
}

static void check_touched(bool is_last)
{
    uint64_t start = sampler->elapsed();
    if (start < state.next_touch_check && !is_last)
        return;
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    live_blocks_check_touched();
    mappings_check_touched();
    state.next_touch_check =
        start + TOUCH_CHECK_SHARE * (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu);
}

/* Without the lock, which the interrupted thread may hold, some news waits for the next flush. */
void memory_flush(const struct flush *flush)
{
    bool has_lock = take_flag(&state.is_locked, flush->is_last ? SECOND : 0);
    if (has_lock) {
        sites_settle();
        check_touched(flush->is_last);
    }
    holdings_put(flush);
    if (has_lock)
        drop_flag(&state.is_locked);
}

INTERPOSE const struct hook_library sonde_memory_hooks = {
    .start_image = start_image, .end_thread = end_thread, .flush = memory_flush};
