#include "optional_hooks/locks/totals.h"

#include <string.h>

#include "base/id_map.h"
#include "base/pages.h"
#include "recording/sample_records.h"

enum {
    CAPACITY = 1 << 14,
    DETAILED_LIMIT = CAPACITY / 2,  /* Later entries are of any thread and any lock, */
    ENTRY_LIMIT = CAPACITY / 4 * 3, /* and past this one entry takes all that is new. */
    UNFINISHED = UINT32_MAX,
};

struct entry {
    struct tally tally;
    struct wait_key key;
};

static struct table {
    uint32_t count;
    uint32_t slots[CAPACITY]; /* An entry's index; 0 is the one for the rest. */
    struct entry entries[CAPACITY];
} * table;

void totals_start(void)
{
    if (table)
        pages_free(table, sizeof *table);
    table = pages_allocate(sizeof *table);
    if (!table)
        return;
    table->entries->key = (struct wait_key){.thread = NO_ID};
    sampler->tally_init(&table->entries->tally, TALLIES_LOCKS);
}

bool totals_have_room(void)
{
    return table && __atomic_load_n(&table->count, __ATOMIC_RELAXED) < DETAILED_LIMIT;
}

static uint32_t hash_of(const struct wait_key *key)
{
    const uint32_t fields[] = {key->thread, key->access, key->lock,
                               key->waiter, key->taker,  key->release};
    uint64_t hash = 0;
    for (size_t index = 0; index < sizeof fields / sizeof *fields; index++)
        hash = (hash + fields[index]) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

/* Two threads may both add a key, and their entries add up. */
static struct entry *find_entry(const struct wait_key *key, uint32_t limit)
{
    for (uint32_t hash = hash_of(key);; hash++) {
        uint32_t *slot = &table->slots[hash % CAPACITY];
        uint32_t index = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (index == 0 && __atomic_load_n(&table->count, __ATOMIC_RELAXED) >= limit)
            return NULL;
        if (index == 0 && __atomic_compare_exchange_n(slot, &index, UNFINISHED, false,
                                                      __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
            index = __atomic_add_fetch(&table->count, 1, __ATOMIC_RELAXED);
            table->entries[index].key = *key;
            sampler->tally_init(&table->entries[index].tally, TALLIES_LOCKS);
            __atomic_store_n(slot, index, __ATOMIC_RELEASE);
        }
        if (index != UNFINISHED && memcmp(&table->entries[index].key, key, sizeof *key) == 0)
            return &table->entries[index];
    }
}

void totals_add(struct wait_key key, uint64_t time, uint64_t waits, uint64_t began, uint64_t now)
{
    if (!table)
        return;
    struct entry *entry = find_entry(&key, DETAILED_LIMIT);
    if (!entry) {
        key.thread = NO_ID;
        key.lock = NO_STACK;
        entry = find_entry(&key, ENTRY_LIMIT) ?: table->entries;
    }
    sampler->tally_add_lasting(&entry->tally, (struct sums){{time, waits}}, began, now);
}

void put_wait(struct record_buffer *out, const struct wait_key *key, double nanoseconds,
              uint64_t waits)
{
    record_put_number(out, (uint32_t)(key->thread + 1));
    record_put_number(out, key->access);
    record_put_number(out, key->lock);
    record_put_number(out, key->waiter);
    record_put_number(out, key->taker);
    record_put_number(out, key->release);
    record_put_number(out, (uint64_t)nanoseconds);
    record_put_number(out, waits);
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *tick)
{
    put_wait(out, &((const struct entry *)tally)->key, (double)sums.values[0] * *(double *)tick,
             sums.values[1]);
}

void totals_flush(const struct flush *flush, double nanoseconds_per_tick)
{
    record_begin(flush->out, RECORD_LOCK_WAITS);
    sampler->tallies_put(TALLIES_LOCKS, flush, put_row, &nanoseconds_per_tick);
    record_end(flush->out);
}
