/* The sums of finished waits, in a table of bounded size that all threads share. */
#pragma once

#include "optional_hooks/hooks.h"
#include "recording/lock_records.h"

/* Each field but the first two is a stack, or NO_STACK where it is unknown. */
struct wait_key {
    uint32_t thread; /* NO_ID for several. */
    uint32_t access;
    uint32_t lock; /* One frame, at its address. */
    uint32_t waiter;
    uint32_t taker; /* One frame. */
    uint32_t release;
};

/* Whether the table still tells threads and locks apart. */
bool totals_have_room(void);

/* `time`, `began` and `now` are ticks. */
void totals_add(struct wait_key key, uint64_t time, uint64_t waits, uint64_t began, uint64_t now);

void totals_flush(const struct flush *flush, double nanoseconds_per_tick);
void put_wait(struct record_buffer *out, const struct wait_key *key, double nanoseconds,
              uint64_t waits);

/* Also in a forked child. */
void totals_start(void);
