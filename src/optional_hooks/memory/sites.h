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
    SITE_LIMIT = SITE_SLOTS / 4 * 3,
};

struct site {
    uint64_t key;
    struct call_counts counts;
    struct call_counts settled; /* What holdings have been given. */
    uint32_t period;
    uint32_t holding; /* NO_ID before the first sample. */
};

/* Used again by a later thread. Only its thread changes it, but for `settled`. */
struct site_table {
    struct site sites[1 + SITE_LIMIT]; /* Close together, for the caches. The first stays empty. */
    uint16_t slots[SITE_SLOTS];        /* Indexes of those, by hash. */
    uint32_t count;
    bool is_taken;
    struct site_table *next;
    uint64_t random;
    uint64_t debt;                 /* The time that samples have taken beyond their share. */
    uint64_t samples, ticks_spent; /* Since the debt was last reviewed. */
    uint64_t time_at_review, ticks_at_review;
};

static inline uint64_t site_key(uintptr_t caller, size_t size)
{
    return caller << 6 | (63 - (unsigned)__builtin_clzl(size | 1));
}

/* The key's slot, or the empty one where it belongs. */
static inline uint16_t *site_slot(struct site_table *table, uint64_t key)
{
    size_t index = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BITS);
    while (__builtin_expect(table->sites[table->slots[index]].key != key, 0) && table->slots[index])
        index = (index + 1) % SITE_SLOTS;
    return &table->slots[index];
}

/* Always true for the empty site. The generator is Knuth's. */
static inline bool site_draws_sample(struct site_table *table, const struct site *site)
{
    table->random = table->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (table->random >> 32) * site->period <= UINT32_MAX;
}

/* The rest needs the heap's lock. */

/* NULL when memory has run out. */
struct site_table *site_table_take(void);
void site_table_release(struct site_table *table);

/* Adds the site if it is new. That may drop all others. */
struct site *site_open(struct site_table *table, uint64_t key);

/* The site's further calls go to `holding`. The sample began at the ticks `start`. */
void site_end_sample(struct site_table *table, struct site *site, uint32_t holding, uint64_t start);

/* Gives the holdings all that every thread has counted. Safe at signal time. */
void sites_settle(void);

/* In a forked child. */
void sites_forget(void);
