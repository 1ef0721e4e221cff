/* Copies of binaries in a profile, for as long as its names are not saved. The ranks of a job make
 * each copy once between them. docs/reference/symbols.md states which are made, and when. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Set `profile` before making any; the rest starts zeroed. */
struct binary_copies {
    const char *profile;
    GMutex lock;
    GSList *waiting;
    int *installed; /* Other people's libraries, which are not expected to go. */
    uint32_t installed_count;
    uint64_t copied; /* Bytes. */
};

/* Any thread may add a file that stays open. It is copied only if it is likely to go. */
void binary_copies_add(struct binary_copies *copies, int descriptor);

/* Makes as many as cost a negligible share of a run of `seconds`, the latest build first. */
void binary_copies_make(struct binary_copies *copies, uint64_t seconds);

/* Likewise, and whatever the cost, those that only this process can still open. */
void binary_copies_make_last(struct binary_copies *copies, uint64_t seconds);
