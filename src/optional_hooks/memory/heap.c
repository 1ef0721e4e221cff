#include "optional_hooks/memory/heap.h"

#include "base/clock.h"
#include "optional_hooks/memory/mappings.h"
#include "optional_hooks/memory/operators.h"
#include "optional_hooks/memory/own_allocator.h"
#include "sampler/kernel.h"

enum {
    /* A heap that has grown by an eighth and by this much is written at once, in case of a kill. */
    GROWTH_WORTH_A_FLUSH = 8 << 20,
    /* Looking for touched pages takes at most this fraction of the time. */
    TOUCH_CHECK_SHARE = 500,
    SPINS_BEFORE_SLEEP = 1 << 14,
};

__thread struct heap_thread heap_thread;
bool bypasses_malloc;

static struct code_range allocator_code;

static struct state {
    bool is_locked;
    bool was_inside; /* The holder, before it took the lock. */
    bool is_abandoned;
    bool is_past_deadline;
    uint64_t flushed_size;
    uint64_t next_touch_check;
} state;

/* The holder may never come back, as when a signal handler has stopped it, or after _Fork. */
static bool wait_for_lock(void)
{
    for (unsigned spins = 0; spins < SPINS_BEFORE_SLEEP; spins++) {
        if (!__atomic_load_n(&state.is_locked, __ATOMIC_RELAXED) && take_flag(&state.is_locked, 0))
            return true;
    }
    if (take_flag(&state.is_locked, 3 * SECOND))
        return true;
    __atomic_store_n(&state.is_abandoned, true, __ATOMIC_RELAXED);
    sampler->note(true, "A thread was stopped in the middle of an allocation, so --memory ended "
                        "early. The heap's figures are of the run until then.");
    return false;
}

static bool lock(void)
{
    bool was_inside = heap_thread.is_inside;
    heap_thread.is_inside = true;
    if (__atomic_load_n(&state.is_abandoned, __ATOMIC_RELAXED) || !wait_for_lock()) {
        heap_thread.is_inside = was_inside;
        return false;
    }
    state.was_inside = was_inside;
    return true;
}

static void unlock(void)
{
    bool was_inside = state.was_inside;
    uint64_t size = holdings_live_bytes();
    bool has_grown = size > state.flushed_size + state.flushed_size / 8 + GROWTH_WORTH_A_FLUSH;
    state.flushed_size = has_grown ? size : state.flushed_size;
    drop_flag(&state.is_locked);
    if (has_grown)
        sampler->flush_now();
    heap_thread.is_inside = was_inside;
}

/* The sampler notices the end of --duration only at its next sample, which follows any sleep. */
static bool is_following(void)
{
    if (!sampler || __atomic_load_n(&state.is_abandoned, __ATOMIC_RELAXED) ||
        __atomic_load_n(&state.is_past_deadline, __ATOMIC_RELAXED))
        return false;
    if (!sampler->is_past_deadline())
        return true;
    __atomic_store_n(&state.is_past_deadline, true, __ATOMIC_RELAXED);
    return false;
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
    if (!lock())
        return;
    live_blocks_reweigh(disguised(thread->last_block), thread->last_site->holding,
                        thread->withheld_weight);
    thread->withheld_weight = 0;
    unlock();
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
    if (!is_following())
        return;
    uint64_t start = ticks_now();
    uint32_t stack = sampler->present_stack(caller);
    if (!lock())
        return;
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
    unlock();
}

struct block heap_take_block(void *block)
{
    if (!is_following() || !lock())
        return (struct block){0};
    struct block taken = live_blocks_take((uintptr_t)block);
    unlock();
    return taken;
}

void heap_undo_release(struct block block, uintptr_t last_block)
{
    if (last_block != heap_thread.last_block)
        heap_thread.last_site->counts.temporaries--;
    heap_thread.last_block = last_block;
    if (!block.address || !lock())
        return;
    live_blocks_add(block);
    unlock();
}

void heap_note_mapping(uintptr_t start, size_t size, uintptr_t caller)
{
    if (heap_thread.is_inside || heap_thread.new_caller || !is_following() ||
        (caller >= allocator_code.start && caller < allocator_code.end))
        return;
    uint32_t stack = sampler->present_stack(caller);
    if (!lock())
        return;
    uint32_t holding = own_holding(stack);
    mappings_remove(start, start + size);
    if (holding != NO_ID) {
        holding_add_calls(holding, (struct call_counts){.calls = 1, .bytes = size});
        mappings_add(
            (struct block){.address = start, .size = size, .holding = holding, .weight = 1});
    }
    unlock();
}

struct block heap_note_unmapping(uintptr_t start, size_t size)
{
    if (heap_thread.is_inside || size == 0 || !is_following() || !lock())
        return (struct block){0};
    struct block piece = mappings_remove(start, start + size);
    unlock();
    return piece;
}

void heap_restore_mapping(struct block piece)
{
    if (!lock())
        return;
    mappings_add(piece);
    unlock();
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
        bypasses_malloc = is_defined_earlier("malloc") && !own_allocator_divert();
        operators_withdraw_unbacked();
        allocator_code = code_of_next_definer("malloc");
    }
    holdings_forget();
    if (bypasses_malloc)
        services->note(true,
                       "The program's malloc cannot be followed, as under a sanitizer. So memory "
                       "is shown as that gets it from the system or the C library.");
    hooks_start(services);
}

static void end_thread(void)
{
    if (!heap_thread.table || heap_thread.is_inside)
        return;
    if (heap_thread.withheld_weight)
        heap_confirm_last_block();
    if (!lock())
        return;
    site_table_release(heap_thread.table);
    heap_thread = (struct heap_thread){0};
    unlock();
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
