/* A mutex and a way to wait, both on futexes. A zeroed lock is free. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct lock {
    atomic_uint state;
};

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

enum {
    FOREVER = 0
};

/* Sleeps as long as `*word` is `value`. Returns false if `milliseconds` pass without a change. */
bool wait_while(atomic_uint *word, unsigned value, unsigned milliseconds);
void wake_all(atomic_uint *word);
