#include "optional_hooks/locks/queues.h"

#include <string.h>

#include "recording/sample_records.h"
#include "sampler/ticks.h"

enum {
    HOLDERS_WITH_STACKS = 24
};

struct queue {
    uint64_t last_release; /* Or the first waiter's arrival. */
    uint32_t releases;
    uint32_t last_holder;
    struct holder holders[HOLDER_LIMIT];
    uint64_t totals[HOLDER_LIMIT];
    uint8_t recent[RECENT_RELEASES]; /* The holder of each. */
};

struct queue_head queue_heads[1 << QUEUE_BITS];
static struct queue queues[1 << QUEUE_BITS];

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

void queue_join(const void *lock, struct ticket *ticket, uint64_t now)
{
    struct queue_head *head = &queue_heads[queue_index(lock)];
    struct queue *queue = ticket->queue = &queues[queue_index(lock)];
    if (__atomic_fetch_add(&head->waiters, 1, __ATOMIC_SEQ_CST) == 0) {
        STORE(queue->last_release, now);
        if (LOAD(head->lock) != lock) {
            STORE(queue->last_holder, UNKNOWN_HOLDER);
            STORE(head->lock, lock);
        }
    } else if (LOAD(head->lock) != lock) {
        __atomic_fetch_sub(&head->waiters, 1, __ATOMIC_RELAXED);
        ticket->queue = NULL;
        return;
    }
    ticket->releases = LOAD(queue->releases);
    ticket->held_before = ticks_between(LOAD(queue->last_release), now);
    for (uint32_t index = 0; index < HOLDER_LIMIT; index++)
        ticket->totals[index] = LOAD(queue->totals[index]);
}

static uint32_t find_holder(struct queue *queue, struct holder holder)
{
    uint32_t last = LOAD(queue->last_holder);
    for (uint32_t index = UNKNOWN_HOLDER + 1; index <= last; index++) {
        const struct holder *known = &queue->holders[index];
        if (known->taker == holder.taker &&
            (known->release == holder.release || known->release == NO_STACK))
            return index;
    }
    /* Readers release side by side. */
    if (last + 1 == HOLDER_LIMIT ||
        !__atomic_compare_exchange_n(&queue->last_holder, &last, last + 1, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return UNKNOWN_HOLDER;
    queue->holders[last + 1] =
        (struct holder){holder.taker, last < HOLDERS_WITH_STACKS ? holder.release : NO_STACK};
    return last + 1;
}

void queue_note_release(const void *lock, struct holder holder, uint64_t now)
{
    struct queue *queue = &queues[queue_index(lock)];
    uint32_t index = find_holder(queue, holder);
    uint64_t since = __atomic_exchange_n(&queue->last_release, now, __ATOMIC_RELAXED);
    __atomic_fetch_add(&queue->totals[index], ticks_between(since, now), __ATOMIC_RELAXED);
    uint32_t release = __atomic_fetch_add(&queue->releases, 1, __ATOMIC_RELAXED);
    STORE(queue->recent[release % RECENT_RELEASES], (uint8_t)index);
}

static uint32_t list_holdings(const struct ticket *ticket, struct holding *holdings)
{
    const struct queue *queue = ticket->queue;
    bool knows_first = LOAD(queue->releases) - ticket->releases <= RECENT_RELEASES;
    uint32_t first =
        knows_first ? LOAD(queue->recent[ticket->releases % RECENT_RELEASES]) : HOLDER_LIMIT;
    uint32_t count = 0;
    for (uint32_t index = 0; index < HOLDER_LIMIT; index++) {
        uint64_t time = LOAD(queue->totals[index]) - ticket->totals[index];
        time = index == first ? ticks_between(ticket->held_before, time) : time;
        if (time == 0)
            continue;
        uint32_t place = count++;
        for (; place > 0 && holdings[place - 1].time < time; place--)
            holdings[place] = holdings[place - 1];
        holdings[place] = (struct holding){queue->holders[index], time};
    }
    return count;
}

uint32_t queue_leave(const void *lock, const struct ticket *ticket, struct holding *holdings)
{
    holdings[0] = (struct holding){.time = 1};
    if (!ticket->queue)
        return 1;
    uint32_t count = list_holdings(ticket, holdings);
    __atomic_fetch_sub(&queue_heads[queue_index(lock)].waiters, 1, __ATOMIC_RELAXED);
    return count > 0 ? count : 1;
}

void queues_forget(void)
{
    memset(queue_heads, 0, sizeof queue_heads);
}
