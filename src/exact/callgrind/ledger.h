/* Counts that have been taken out of a thread's counters, each under a tag: the context or the arc
 * that it arose in, or 0. A zeroed struct is empty. It must be written before a flush. */
#pragma once

#include "base/id_map.h"
#include "exact/runtime/thread.h"

struct ledger_entry {
    uint64_t value;
    uint32_t slot;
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
};

/* The entries for `width` counters in a row. They last until the next call. */
struct ledger_entry *ledger_row(struct ledger *ledger, uint32_t tag, uint32_t slot, unsigned width);

/* Gives the entries to the thread's recorder, and clears the ledger. */
void ledger_write(struct ledger *ledger, struct thread *thread);

void ledger_clear(struct ledger *ledger);
