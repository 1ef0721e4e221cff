/* What each slot of `thread->counters` means. A slot means the same in every thread, until the code
 * cache is flushed. Slots can be made without a lock. */
#pragma once

#include "exact/program/modules.h"
#include "exact/runtime/thread.h"

struct counter {
    uint32_t kind : 3;
    uint32_t event : 6;         /* Of the first slot, if a row of them shares the meaning. */
    uint32_t is_by_context : 1; /* See `splits_lines`. */
    uint32_t first_slot : COUNTER_BITS;
    uint32_t seat; /* If it has leaves in the tree of contexts. */
    union {
        const struct path *path; /* COUNTER_PATH */
        const struct edge *edge; /* COUNTER_INCLUSIVE and COUNTER_CALLS */
        struct place place;      /* The others. */
    };
};

void counters_init(void);

uint32_t counter_create(struct counter meaning);

/* For so many events from that of `meaning` on, in a row. They are not kept by context. */
uint32_t counters_create_row(struct counter meaning, unsigned count);

const struct counter *counter_meaning(uint32_t slot);
unsigned counter_event(uint32_t slot);
uint32_t counters_in_use(void);

/* Added to a slot, it gives an id that no flush reuses. */
uint64_t counters_base(void);

static inline void add_to_counter(struct thread *thread, uint32_t slot, uint64_t amount)
{
    if (thread->touched_end && thread->counters[slot] == 0 && amount != 0)
        *thread->touched_end++ = slot;
    thread->counters[slot] += amount;
}

/* Adds to the counter's share in the context of `tally`. */
void count_share(struct thread *thread, struct tally *tally, uint32_t slot, uint64_t amount);

/* Adds to a self cost, and so to the inclusive cost of every open call. */
void count_event(struct thread *thread, uint32_t slot, uint64_t amount);

/* The thread's calls must be paused. */
void counters_zero(struct thread *thread);

bool counters_are_full(void);
void counters_clear(void);
