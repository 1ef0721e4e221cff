#include "optional_hooks/locks/waiting.h"

#include "base/id_map.h"
#include "base/pages.h"
#include "optional_hooks/keyed_tallies.h"
#include "recording/sample_records.h"

/* The fields of a key. Those after the first two are stacks. */
enum {
    THREAD,
    ACCESS,
    LOCK,
    WAITER,
    TAKER,
    RELEASE,
};

/* One for each thread that has waited. Never unmapped, as a flush reads it; a later thread reuses
 * it. */
struct waiter {
    struct waiter *next;
    bool is_taken;
    bool is_busy;   /* A signal handler may lock too. */
    uint64_t began; /* 0 unless the rest describes a wait that is under way. */
    const void *lock;
    struct tally_key key;
    struct ticket ticket;
    /* What the thread holds meanwhile, which tells who is who in a deadlock. */
    struct {
        const void *lock;
        uint32_t taker;
    } held[HELD_LIMIT];
};

static struct waiter *waiters;
static __thread struct waiter *own_waiter;
static struct keyed_tallies *tallies;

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
    uint32_t thread = tallies ? sampler->thread_number() : NO_ID;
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
    waiter->key = (struct tally_key){{[THREAD] = thread + 1,
                                      [ACCESS] = access,
                                      [WAITER] = sampler->call_context(caller)->stack}};
    /* After the stack, which makes the modules that it passes through known. */
    waiter->key.fields[LOCK] =
        keyed_tallies_have_room(tallies, DETAILED_KEYS) ? sampler->data_stack(lock) : NO_STACK;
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

static struct tally *tally_for(struct tally_key key)
{
    struct tally *tally = keyed_tally_for(tallies, &key, DETAILED_KEYS);
    key.fields[THREAD] = 0;
    key.fields[LOCK] = NO_STACK;
    return tally ?: keyed_tally_for(tallies, &key, ALL_KEYS);
}

void wait_end(struct waiter *waiter)
{
    uint64_t began = waiter->began, now = ticks_now(), all = 0;
    __atomic_store_n(&waiter->began, 0, __ATOMIC_RELAXED);
    struct holding holdings[HOLDER_LIMIT];
    uint32_t count = queue_leave(waiter->lock, &waiter->ticket, holdings);
    for (uint32_t index = 0; index < count; index++)
        all += holdings[index].time;
    for (uint32_t index = 0; waiter->key.fields[WAITER] != NO_STACK && index < count; index++) {
        struct tally_key key = waiter->key;
        key.fields[TAKER] = frame_of_call(holdings[index].holder.taker);
        key.fields[RELEASE] = holdings[index].holder.release;
        double share = (double)holdings[index].time / (double)all;
        struct sums sums = {{(uint64_t)(share * (double)ticks_between(began, now)), index == 0}};
        sampler->tally_add_lasting(tally_for(key), sums, began, now);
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
    keyed_tallies_put(TALLIES_LOCKS, RECORD_LOCK_WAITS, 1, flush);
    double tick = sampler->tick_length();
    record_begin(flush->out, RECORD_OPEN_LOCK_WAITS);
    for (const struct waiter *waiter = __atomic_load_n(&waiters, __ATOMIC_ACQUIRE); waiter;
         waiter = waiter->next) {
        struct tally_key key = waiter->key;
        uint64_t began = __atomic_load_n(&waiter->began, __ATOMIC_ACQUIRE);
        if (began == 0 || key.fields[WAITER] == NO_STACK)
            continue;
        waiting_holder(waiter->lock, &key.fields[TAKER]);
        put_key(flush->out, &key);
        record_put_number(flush->out, (uint64_t)((double)ticks_between(began, ticks_now()) * tick));
        record_put_number(flush->out, 1);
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
    tallies = keyed_tallies_create(tallies, TALLIES_LOCKS);
}

static void end_thread(void)
{
    if (own_waiter)
        __atomic_store_n(&own_waiter->is_taken, false, __ATOMIC_RELEASE);
    own_waiter = NULL;
}

INTERPOSE const struct hook_library sonde_locks_hooks = {
    .start_image = start_image, .end_thread = end_thread, .flush = locks_flush};
