#include "optional_hooks/locks/waiting.h"

#include "base/id_map.h"
#include "base/pages.h"
#include "optional_hooks/locks/totals.h"
#include "recording/sample_records.h"

/* One for each thread that has waited. Never unmapped, as a flush reads it; a later thread reuses
 * it. */
struct waiter {
    struct waiter *next;
    bool is_taken;
    bool is_busy;   /* A signal handler may lock too. */
    uint64_t began; /* 0 unless the rest describes a wait that is under way. */
    const void *lock;
    struct wait_key key;
    struct ticket ticket;
    /* What the thread holds meanwhile, which tells who is who in a deadlock. */
    struct {
        const void *lock;
        uint32_t taker;
    } held[HELD_LIMIT];
};

static struct waiter *waiters;
static __thread struct waiter *own_waiter __attribute__((tls_model("initial-exec")));
static struct tick_mark first_mark;

static struct waiter *take_waiter(void)
{
    struct waiter *waiter = __atomic_load_n(&waiters, __ATOMIC_ACQUIRE);
    while (waiter && __atomic_exchange_n(&waiter->is_taken, true, __ATOMIC_ACQUIRE))
        waiter = waiter->next;
    if (waiter || !(waiter = pages_allocate(sizeof *waiter)))
        return waiter;
    waiter->is_taken = true;
    while (!__atomic_compare_exchange_n(&waiters, &waiter->next, waiter, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return waiter;
}

static uint32_t frame_of_call(uintptr_t return_address)
{
    return return_address ? sampler->address_stack(return_address - 1) : NO_STACK;
}

/* A holder is known only if it waits for another lock itself. */
static const struct waiter *waiting_holder(const void *lock, uint32_t *taker)
{
    for (const struct waiter *waiter = __atomic_load_n(&waiters, __ATOMIC_ACQUIRE); waiter;
         waiter = waiter->next) {
        bool is_waiting = __atomic_load_n(&waiter->began, __ATOMIC_SEQ_CST) != 0;
        for (uint32_t index = 0; is_waiting && index < HELD_LIMIT; index++) {
            if (waiter->held[index].lock == lock) {
                *taker = waiter->held[index].taker;
                return waiter;
            }
        }
    }
    return NULL;
}

/* Profiles are written by threads that run, and in a deadlock there may be none. */
static void flush_if_deadlocked(const struct waiter *waiter)
{
    enum {
        LONGEST_CYCLE = 16,
        MOST_FLUSHES = 16, /* Timed waits can deadlock again and again. */
    };
    static uint32_t flushes;
    const struct waiter *next = waiter;
    for (int step = 0; step < LONGEST_CYCLE && (next = waiting_holder(next->lock, &(uint32_t){0}));
         step++) {
        if (next == waiter && __atomic_fetch_add(&flushes, 1, __ATOMIC_RELAXED) < MOST_FLUSHES)
            sampler->flush_now();
        if (next == waiter)
            return;
    }
}

struct waiter *wait_begin(const void *lock, enum lock_access access, uintptr_t caller)
{
    uint32_t thread = sampler ? sampler->thread_number() : NO_ID;
    if (thread == NO_ID)
        return NULL;
    struct waiter *waiter = own_waiter = own_waiter ?: take_waiter();
    if (!waiter || waiter->is_busy)
        return NULL;
    waiter->is_busy = true;
    /* First, or the holder may be gone before it knows of a waiter. */
    uint64_t now = ticks_now();
    queue_join(lock, &waiter->ticket, now);
    waiter->lock = lock;
    waiter->key = (struct wait_key){
        .thread = thread, .access = access, .waiter = sampler->call_context(caller)->stack};
    /* After the stack, which makes the modules that it passes through known. */
    waiter->key.lock = totals_have_room() ? sampler->data_stack(lock) : NO_STACK;
    for (uint32_t index = 0; index < HELD_LIMIT; index++) {
        waiter->held[index].lock = index < held.count ? held.items[index].lock : NULL;
        waiter->held[index].taker =
            index < held.count ? frame_of_call(held.items[index].taker) : NO_STACK;
    }
    __atomic_store_n(&waiter->began, now, __ATOMIC_SEQ_CST);
    if (held.count > 0)
        flush_if_deadlocked(waiter);
    return waiter;
}

void wait_end(struct waiter *waiter)
{
    uint64_t began = waiter->began, now = ticks_now(), all = 0;
    __atomic_store_n(&waiter->began, 0, __ATOMIC_RELAXED);
    struct holding holdings[HOLDER_LIMIT];
    uint32_t count = queue_leave(waiter->lock, &waiter->ticket, holdings);
    for (uint32_t index = 0; index < count; index++)
        all += holdings[index].time;
    for (uint32_t index = 0; waiter->key.waiter != NO_STACK && index < count; index++) {
        struct wait_key key = waiter->key;
        key.taker = frame_of_call(holdings[index].holder.taker);
        key.release = holdings[index].holder.release;
        double share = (double)holdings[index].time / (double)all;
        totals_add(key, (uint64_t)(share * (double)ticks_between(began, now)), index == 0, began,
                   now);
    }
    waiter->is_busy = false;
}

void note_contended_release(const void *lock, uintptr_t taker, uintptr_t caller)
{
    bool has_stack = sampler->thread_number() != NO_ID && !(own_waiter && own_waiter->is_busy);
    struct holder holder = {taker, has_stack ? sampler->call_context(caller)->stack : NO_STACK};
    queue_note_release(lock, holder, ticks_now());
}

void locks_flush(const struct flush *flush);
void locks_flush(const struct flush *flush)
{
    struct tick_mark now = sampler->tick_mark_now();
    double tick = nanoseconds_per_tick(first_mark, now);
    totals_flush(flush, tick);
    record_begin(flush->out, RECORD_OPEN_LOCK_WAITS);
    for (const struct waiter *waiter = __atomic_load_n(&waiters, __ATOMIC_ACQUIRE); waiter;
         waiter = waiter->next) {
        struct wait_key key = waiter->key;
        uint64_t began = __atomic_load_n(&waiter->began, __ATOMIC_ACQUIRE);
        if (began == 0 || key.waiter == NO_STACK)
            continue;
        waiting_holder(waiter->lock, &key.taker);
        put_wait(flush->out, &key, (double)ticks_between(began, now.ticks) * tick, 1);
        record_put_period(flush->out, sampler->period_now());
    }
    record_end(flush->out);
}

static void start_image(const struct sampler_services *services, bool is_forked)
{
    if (is_forked) {
        waiters = own_waiter = NULL;
        queues_forget();
    }
    hooks_start(services);
    first_mark = services->tick_mark_now();
    totals_start();
}

static void end_thread(void)
{
    if (own_waiter)
        __atomic_store_n(&own_waiter->is_taken, false, __ATOMIC_RELEASE);
    own_waiter = NULL;
}

INTERPOSE const struct hook_library sonde_locks_hooks = {start_image, end_thread, locks_flush};
