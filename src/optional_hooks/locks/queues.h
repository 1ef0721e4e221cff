/* Who holds a lock while others wait for it. Times are ticks.
 *
 * A lock has a queue while it has waiters. Each release adds the time since the one before to its
 * holder's total, and a waiter shares out its wait by how those totals grew. So a release costs the
 * same however many wait. Nothing here waits, and a race can only misplace a share of one wait. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    QUEUE_BITS = 12,
    HOLDER_LIMIT = 32,
    UNKNOWN_HOLDER = 0,
    RECENT_RELEASES = 256,
};

struct holder {
    uintptr_t taker;  /* As in held.h. */
    uint32_t release; /* A stack; NO_STACK once the queue has little room left. */
};

/* Apart from the queues, as every release reads it. */
extern struct queue_head {
    const void *lock;
    uint32_t waiters;
} queue_heads[1 << QUEUE_BITS];

/* A waiter's place. */
struct ticket {
    struct queue *queue; /* NULL if another lock is using it. */
    uint64_t totals[HOLDER_LIMIT];
    uint64_t held_before; /* For so long the first holder had held the lock already. */
    uint32_t releases;
};

static inline uint32_t queue_index(const void *lock)
{
    return (uint32_t)((uintptr_t)lock * UINT64_C(0x9e3779b97f4a7c15) >> (64 - QUEUE_BITS));
}

static inline bool queue_has_waiters(const void *lock)
{
    const struct queue_head *head = &queue_heads[queue_index(lock)];
    return __atomic_load_n(&head->waiters, __ATOMIC_RELAXED) > 0 &&
           __atomic_load_n(&head->lock, __ATOMIC_RELAXED) == lock;
}

void queue_join(const void *lock, struct ticket *ticket, uint64_t now);
void queue_note_release(const void *lock, struct holder holder, uint64_t now);

struct holding {
    struct holder holder; /* Zeroed if it is unknown. */
    uint64_t time;
};

/* Lists who held the lock since queue_join, longest first, and returns how many: at least one. */
uint32_t queue_leave(const void *lock, const struct ticket *ticket, struct holding *holdings);

/* In a forked child. */
void queues_forget(void);
