#include "sampler/threads/thread.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/arch/architecture.h"
#include "base/pages.h"
#include "sampler/kernel.h"
#include "sampler/process/image.h"

enum {
    WORK_STACK_SIZE = 32 << 10,
    NAME_SIZE = 16,
};

/* What stays of a thread after its end. */
struct thread_entry {
    uint32_t tid;
    bool is_written;
    uint64_t start;
    char name[NAME_SIZE + 1];
};

__thread struct sampled_thread *current_thread __attribute__((tls_model("initial-exec")));

static struct stable_array entries;
static uint64_t settled_cpu_time;

static struct thread_entry *entry_of(uint32_t id)
{
    return stable_array_at(&entries, id, sizeof(struct thread_entry));
}

static struct thread *first_block(void)
{
    return (struct thread *)__atomic_load_n(&image.status.first_thread, __ATOMIC_ACQUIRE);
}

static struct thread *next_block(const struct thread *thread)
{
    return (struct thread *)thread->shared.status.next;
}

struct sampled_thread *next_thread(const struct sampled_thread *previous)
{
    struct thread *thread = previous ? next_block((const struct thread *)previous) : first_block();
    while (thread && __atomic_load_n(&thread->shared.status.tid, __ATOMIC_ACQUIRE) == 0)
        thread = next_block(thread);
    return thread ? &thread->shared : NULL;
}

/* From low to high: a guard page, the signal stack, the work stack, the thread, its walker. */
static struct thread *map_block(void)
{
    size_t stacks_size = PAGE_BYTES + SIGNAL_STACK_SIZE + WORK_STACK_SIZE;
    char *block = pages_allocate(stacks_size + sizeof(struct thread) + walker_size());
    if (!block)
        return NULL;
    raw_syscall(SYS_mprotect, block, PAGE_BYTES, PROT_NONE); /* A guard below the stacks. */
    struct thread *thread = (struct thread *)(block + stacks_size);
    thread->is_taken = true;
    thread->signal_stack.own = block + PAGE_BYTES;
    thread->work_stack_end = block + stacks_size;
    thread->walker = (struct walker *)(thread + 1);
    thread->shared.status.next = (uintptr_t)first_block();
    while (!__atomic_compare_exchange_n(&image.status.first_thread, &thread->shared.status.next,
                                        (uintptr_t)thread, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
    return thread;
}

static struct thread *give_id(struct thread *thread)
{
    thread->shared.status.id = stable_array_add(&entries, sizeof(struct thread_entry));
    if (thread->shared.status.id != NO_ID)
        return thread;
    thread_release(thread);
    return NULL;
}

struct thread *thread_reserve(void)
{
    struct thread *thread = first_block();
    while (thread && !take_flag(&thread->is_taken, 0))
        thread = next_block(thread);
    if (!thread)
        thread = map_block();
    if (!thread)
        return NULL;
    thread->stack_start = thread->stack_end = 0;
    thread->mask = (struct signal_mask){0};
    return give_id(thread);
}

void thread_release(struct thread *thread)
{
    drop_flag(&thread->is_taken);
}

void thread_check_name(const struct thread *thread)
{
    struct thread_entry *entry = entry_of(thread->shared.status.id);
    char name[NAME_SIZE] = "";
    raw_syscall(SYS_prctl, PR_GET_NAME, name);
    if (memcmp(name, entry->name, sizeof name) != 0) {
        memcpy(entry->name, name, sizeof name);
        __atomic_store_n(&entry->is_written, false, __ATOMIC_RELEASE);
    }
}

void thread_begin(struct thread *thread, struct moment start)
{
    uint64_t mask = block_all_signals();
    struct thread_status status = {.id = thread->shared.status.id,
                                   .tid = (uint32_t)raw_syscall(SYS_gettid)};
    struct thread_entry *entry = entry_of(status.id);
    entry->start = image.status.start + start.elapsed;
    thread_check_name(thread);
    __atomic_store_n(&entry->tid, status.tid, __ATOMIC_RELEASE);

    account_open(&thread->account, &status, start);
    thread_contexts_forget(&thread->contexts);
    thread->name_checked = 0;
    thread->rhythm = (struct rhythm){0};
    thread->has_just_slept = false;
    thread->told = (struct told){.cpu = start.cpu, .in_step = start.cpu};
    memset(thread->shared.room, 0, sizeof thread->shared.room);
    thread->shared.unsampled_sleep = 0;
    thread->shared.status.activity = ACTIVITY_WORKING;
    thread->shared.status.region = 0;
    thread->shared.status.continuation = 0;
    __atomic_store_n(&thread->shared.status.tid, status.tid, __ATOMIC_RELEASE);
    current_thread = &thread->shared;

    signal_stack_install(&thread->signal_stack);
    thread_start_clock(thread);
    if (clock_has_timer_alone(&thread->clock)) {
        uint64_t phase = read_clock(CLOCK_MONOTONIC) % scheduler_tick() * PHASES / scheduler_tick();
        account_add_marker(&thread->account, MARKER_UNATTRIBUTED, SAMPLE_START_PHASE,
                           (struct amount){.value = 1 + phase});
    }
    change_signal_mask(SIG_SETMASK, signal_mask_adopt(&thread->mask, mask));
}

static void settle(struct thread *thread)
{
    struct settlement news = account_settle(&thread->account, &thread->clock);
    __atomic_add_fetch(&settled_cpu_time, news.cpu, __ATOMIC_RELAXED);
    thread->shared.unsampled_sleep += news.blocked;
}

void thread_start_clock(struct thread *thread)
{
    bool is_ours = take_flag(&thread->is_busy, SECOND);
    clock_start(&thread->clock);
    if (!is_ours)
        return;
    account_add_time(&thread->account, &(struct clock_news){.now = thread->clock.start});
    drop_flag(&thread->is_busy);
}

void thread_stop_clock(struct thread *thread)
{
    bool is_ours = take_flag(&thread->is_busy, SECOND);
    if (is_ours)
        settle(thread);
    clock_stop(&thread->clock);
    if (is_ours)
        drop_flag(&thread->is_busy);
}

void thread_end(struct thread *thread)
{
    signal_mask_make_real();
    uint64_t mask = block_all_signals();
    thread_check_name(thread);
    bool is_ours = take_flag(&thread->is_busy, SECOND);
    if (is_ours)
        settle(thread);
    extensions_end_thread(&thread->shared);
    if (is_ours) {
        account_close(&thread->account);
        __atomic_store_n(&thread->shared.status.tid, 0, __ATOMIC_RELEASE);
        drop_flag(&thread->is_busy);
    }
    clock_stop(&thread->clock);
    current_thread = NULL;
    if (signal_stack_remove(&thread->signal_stack) && is_ours)
        thread_release(thread);
    change_signal_mask(SIG_SETMASK, mask);
}

uint64_t threads_settle(void)
{
    for (struct sampled_thread *each = NULL; (each = next_thread(each));) {
        struct thread *thread = (struct thread *)each;
        if (!take_flag(&thread->is_busy, 100 * MILLISECOND))
            continue;
        if (each->status.tid != 0)
            settle(thread);
        drop_flag(&thread->is_busy);
    }
    return __atomic_load_n(&settled_cpu_time, __ATOMIC_RELAXED);
}

struct thread *threads_forget(void)
{
    for (struct thread *thread = first_block(); thread; thread = next_block(thread)) {
        /* A busy thread may have been in the middle of replacing its memory. */
        if (!thread->is_busy)
            account_close(&thread->account);
        thread->account = (struct account){0};
        event_counter_forget(&thread->clock.event);
        thread->clock = (struct thread_clock){0};
        thread->shared.status.tid = 0;
        thread->contexts = (struct thread_contexts){0};
        walker_forget_stacks(thread->walker);
        /* Nor is its unwinder's cache to be trusted, so its block is not used again. */
        thread->is_taken = thread->is_busy || thread == this_thread();
        thread->is_busy = false;
    }
    stable_array_deinit(&entries, sizeof(struct thread_entry));
    settled_cpu_time = 0;
    struct thread *survivor = this_thread();
    current_thread = NULL;
    return survivor ? give_id(survivor) : thread_reserve();
}

void threads_put(bool all, struct record_buffer *out)
{
    for (uint32_t id = 0; id < stable_array_count(&entries); id++) {
        struct thread_entry *entry = entry_of(id);
        uint32_t tid = __atomic_load_n(&entry->tid, __ATOMIC_ACQUIRE);
        if (tid == 0 || (entry->is_written && !all))
            continue;
        __atomic_store_n(&entry->is_written, true, __ATOMIC_SEQ_CST);
        record_thread(out, &(struct thread_record){id, tid, entry->name, entry->start});
    }
}
