/* A tally for each key, in a table of bounded size that all threads share. Nothing here waits. */
#pragma once

#include "optional_hooks/hooks.h"

enum {
    KEY_FIELDS = 6,
    /* A caller gives up some detail of its keys when the first is reached, and the rest at the
     * second. */
    DETAILED_KEYS = 8192,
    ALL_KEYS = 12288,
};

/* By custom the first field is a thread's id plus one, so a zeroed key is of no thread. */
struct tally_key {
    uint32_t fields[KEY_FIELDS];
};

struct keyed_tally {
    struct tally tally;
    struct tally_key key;
};

/* Frees `old`, as a forked child must, unless it is NULL. Gives NULL when memory has run out. */
struct keyed_tallies *keyed_tallies_create(struct keyed_tallies *old, enum tally_table kind);

bool keyed_tallies_have_room(const struct keyed_tallies *table, uint32_t limit);

/* Adds the key if the table has fewer than `limit`. If not, it gives NULL, or for ALL_KEYS the
 * tally of the zeroed key. */
struct tally *keyed_tally_for(struct keyed_tallies *table, const struct tally_key *key,
                              uint32_t limit);

static inline void put_key(struct record_buffer *out, const struct tally_key *key)
{
    for (int field = 0; field < KEY_FIELDS; field++)
        record_put_number(out, key->fields[field]);
}

/* Writes a record whose rows are a key, the first sum turned from ticks to nanoseconds, the next
 * `further_sums`, and a period. */
void keyed_tallies_put(enum tally_table kind, unsigned record_type, unsigned further_sums,
                       const struct flush *flush);
