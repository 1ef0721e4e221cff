/* Counts every allocation of a thread by its site, and chooses those that get a stack.
 *
 * A site is a calling instruction and a power of two of sizes. Its counts are exact, and go to the
 * stack of its latest sample. Each call is a sample with a chance of one in the site's `period`,
 * and its block then stands for so many. Large blocks, a site's first few and a thread's first
 * thousands are all samples. */
#pragma once

#include <stddef.h>

#include "optional_hooks/memory/holdings.h"

enum {
    SITE_BITS = 13,
    SITE_SLOTS = 1 << SITE_BITS,
};

struct site {
    uint64_t key; /* 0 for an empty slot. */
    struct call_counts counts;
    struct call_counts settled; /* What holdings have been given. */
    uint32_t period;
    uint32_t holding; /* NO_ID before the first sample. */
};

/* Used again by a later thread. Only its thread changes it, but for `settled`. */
struct site_table {
    struct site sites[SITE_SLOTS];
    uint16_t used[SITE_SLOTS];
    uint32_t used_count;
    bool is_taken;
    struct site_table *next;
    uint64_t random;
    uint64_t interval; /* The mean bytes from one sample to the next, as far as time allows. */
    uint64_t samples, time_spent, saved_time, last_review;
};

static inline uint64_t site_key(uintptr_t caller, size_t size)
{
    return caller << 6 | (63 - (unsigned)__builtin_clzl(size | 1));
}

/* The key's site, or the empty slot where it belongs. */
static inline struct site *site_slot(struct site_table *table, uint64_t key)
{
    size_t index = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BITS);
    while (__builtin_expect(table->sites[index].key != key, 0) && table->sites[index].key)
        index = (index + 1) % SITE_SLOTS;
    return &table->sites[index];
}

/* Always true for an empty slot. The generator is Knuth's. */
static inline bool site_draws_sample(struct site_table *table, const struct site *site)
{
    table->random = table->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (table->random >> 32) * site->period <= UINT32_MAX;
}

/* Gives the `start` for site_end_sample. `table` may be NULL. */
uint64_t site_begin_sample(const struct site_table *table);

/* The rest needs the heap's lock. */

/* NULL when memory has run out. */
struct site_table *site_table_take(void);
void site_table_release(struct site_table *table);

/* Adds the site if it is new. That may drop all others. */
struct site *site_open(struct site_table *table, uint64_t key);

/* The site's further calls go to `holding`. */
void site_end_sample(struct site_table *table, struct site *site, uint32_t holding, uint64_t start);

/* Gives the holdings all that every thread has counted. Safe at signal time. */
void sites_settle(void);

/* In a forked child. */
void sites_forget(void);
