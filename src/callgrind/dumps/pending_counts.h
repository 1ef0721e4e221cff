/* The counts since the last dump. The engine sends some every second, and they are summed now and
 * then, so that a long run needs no more memory than a short one. */
#pragma once

#include "recording/reader.h"

enum {
    ALL_THREADS = 0
};

struct pending_counts *pending_counts_create(void);
void pending_counts_destroy(struct pending_counts *counts);

/* Takes a record that has amounts. */
void pending_counts_add(struct pending_counts *counts, struct record added);
void pending_counts_end_checkpoint(struct pending_counts *counts);

/* Removes those of one thread, numbered from 1, and gives them to `take` unless that is NULL. */
void pending_counts_take(struct pending_counts *counts, uint64_t thread,
                         void (*take)(void *taker, struct record record), void *taker);
