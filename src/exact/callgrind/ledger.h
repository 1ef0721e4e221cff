/* Counts that have been taken out of a thread's counters, each under a tag: the context or the arc
 * that it arose in, or 0. A zeroed struct is empty. It must be written before a flush. */
#pragma once

#include "base/id_map.h"
#include "exact/runtime/thread.h"

struct ledger_entry {
    uint64_t value;
    uint32_t slot;
    uint32_t tag;
    uint32_t earlier; /* One more than the index of the tag's entry before, or 0. */
};

struct ledger_page {
    uint32_t tag;
    uint32_t newest; /* Like `earlier`. */
};

struct ledger {
    struct id_map entry_ids, page_ids;
    struct ledger_entry *entries;
    struct ledger_page *pages;
    size_t entries_size, pages_size;
    uint32_t entry_count;
    /* By slot, the entry that was used last, if it still exists. Most code keeps its context. */
    uint32_t recent[COUNTER_LIMIT];
};

struct ledger_entry *ledger_search(struct ledger *ledger, uint32_t tag, uint32_t slot,
                                   unsigned width);

/* The entries for `width` counters in a row. They last until the next call. */
static inline struct ledger_entry *ledger_row(struct ledger *ledger, uint32_t tag, uint32_t slot,
                                              unsigned width)
{
    uint32_t index = ledger->recent[slot];
    if (index < ledger->entry_count && ledger->entries[index].slot == slot &&
        ledger->entries[index].tag == tag)
        return &ledger->entries[index];
    return ledger_search(ledger, tag, slot, width);
}

/* Gives the entries to the thread's recorder, and clears the ledger. */
void ledger_write(struct ledger *ledger, struct thread *thread);

void ledger_clear(struct ledger *ledger);
