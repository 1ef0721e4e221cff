#include "optional_hooks/keyed_tallies.h"

#include "base/pages.h"

enum {
    CAPACITY = 1 << 14
};

static const uint32_t unfinished = UINT32_MAX;

struct keyed_tallies {
    enum tally_table kind;
    uint32_t count;
    uint32_t slots[CAPACITY]; /* An entry's index. The first entry is in none. */
    struct keyed_tally entries[CAPACITY];
};

struct keyed_tallies *keyed_tallies_create(struct keyed_tallies *old, enum tally_table kind)
{
    if (old)
        pages_free(old, sizeof *old);
    struct keyed_tallies *table = pages_allocate(sizeof *table);
    if (table) {
        table->kind = kind;
        sampler->tally_init(&table->entries->tally, kind);
    }
    return table;
}

bool keyed_tallies_have_room(const struct keyed_tallies *table, uint32_t limit)
{
    return __atomic_load_n(&table->count, __ATOMIC_RELAXED) < limit;
}

static uint32_t hash_of(const struct tally_key *key)
{
    uint64_t hash = 0;
    for (int field = 0; field < KEY_FIELDS; field++)
        hash = (hash + key->fields[field]) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

/* Two threads may both add a key, and their rows add up. */
struct tally *keyed_tally_for(struct keyed_tallies *table, const struct tally_key *key,
                              uint32_t limit)
{
    for (uint32_t hash = hash_of(key);; hash++) {
        uint32_t *slot = &table->slots[hash % CAPACITY];
        uint32_t index = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (index == 0 && !keyed_tallies_have_room(table, limit))
            return limit == ALL_KEYS ? &table->entries->tally : NULL;
        if (index == 0 && __atomic_compare_exchange_n(slot, &index, unfinished, false,
                                                      __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
            index = __atomic_add_fetch(&table->count, 1, __ATOMIC_RELAXED);
            table->entries[index].key = *key;
            sampler->tally_init(&table->entries[index].tally, table->kind);
            __atomic_store_n(slot, index, __ATOMIC_RELEASE);
        }
        if (index != unfinished &&
            __builtin_memcmp(&table->entries[index].key, key, sizeof *key) == 0)
            return &table->entries[index].tally;
    }
}

struct row_format {
    double tick;
    unsigned further_sums;
};

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *context)
{
    const struct row_format *format = context;
    put_key(out, &((const struct keyed_tally *)tally)->key);
    record_put_number(out, (uint64_t)((double)sums.values[0] * format->tick));
    for (unsigned index = 1; index <= format->further_sums; index++)
        record_put_number(out, sums.values[index]);
}

void keyed_tallies_put(enum tally_table kind, unsigned record_type, unsigned further_sums,
                       const struct flush *flush)
{
    record_begin(flush->out, record_type);
    sampler->tallies_put(kind, flush, put_row,
                         &(struct row_format){sampler->tick_length(), further_sums});
    record_end(flush->out);
}
